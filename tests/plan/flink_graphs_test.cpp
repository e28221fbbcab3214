#include <fstream>
#include <nlohmann/json.hpp>

#include "plan/execution_graph.h"
#include "plan/explain/explain.h"
#include "support/helpers.h"
#include "weir/error.h"

namespace weir::test {
namespace {

using nlohmann::json;
using plan::Partitioning;
using plan::Transformation;
using Kind = Transformation::Kind;

template <class T>
std::optional<T> field(const json& object, const char* name) {
  return object.contains(name) ? std::optional(object[name].get<T>()) : std::nullopt;
}

Transformation transformation_of(const json& step) {
  static const std::map<std::string, Partitioning> partitionings{
      {"keyBy", Partitioning::hash},      {"forward", Partitioning::forward}, {"rebalance", Partitioning::rebalance},
      {"rescale", Partitioning::rescale}, {"shuffle", Partitioning::shuffle}, {"broadcast", Partitioning::broadcast},
      {"global", Partitioning::global}};
  static const std::map<std::string, Kind> kinds{{"source", Kind::source},   {"socket", Kind::source},
                                                 {"sink", Kind::sink},       {"coMap", Kind::two_input},
                                                 {"union", Kind::union_all}, {"sideOutput", Kind::side_output}};
  const std::string op = step["op"];
  Transformation made;
  made.name = step.value("name", op);
  made.kind = partitionings.contains(op) ? Kind::partition : kinds.contains(op) ? kinds.at(op) : Kind::one_input;
  if (made.kind == Kind::partition) made.partitioning = partitionings.at(op);
  made.tag = step.value("tag", "");
  made.single_reader = op == "socket";
  made.bounded = op != "socket";
  made.parallelism = field<int>(step, "parallelism");
  if (made.single_reader && !made.parallelism) made.parallelism = 1;
  made.max_parallelism = field<int>(step, "maxParallelism");
  made.slot_sharing_group = field<std::string>(step, "slotSharingGroup");
  if (step.contains("chain"))
    made.chaining = step["chain"] == "new" ? plan::Chaining::starts_chain : plan::Chaining::never;
  return made;
}

json plan_of(const json& program) {
  std::vector<plan::TransformationPtr> steps;
  std::vector<plan::TransformationPtr> recorded;
  for (const json& step : program["steps"]) {
    Transformation made = transformation_of(step);
    made.id = static_cast<int>(steps.size()) + 1;
    for (const int input : step.value("in", std::vector<int>())) made.inputs.push_back(steps[input]);
    made.validate();
    steps.push_back(plan::share(std::move(made)));
    if (!steps.back()->is_virtual() && steps.back()->kind != Kind::source) recorded.push_back(steps.back());
  }
  const plan::StreamSettings settings{
      "",
      program["mode"] == "BATCH" ? Mode::batch : Mode::streaming,
      {program["parallelism"], field<int>(program, "maxParallelism"), program["chaining"]}};
  return json::parse(plan::explain(recorded, settings, ExplainFormat::json));
}

/// Weir's plan says more than was recorded from Flink.
json cut_down(json got, const json& expected) {
  if (got.is_object() && expected.is_object()) {
    json kept;
    for (const auto& [name, value] : expected.items()) kept[name] = cut_down(got.at(name), value);
    return kept;
  }
  for (std::size_t at = 0; got.is_array() && at < std::min(got.size(), expected.size()); ++at) {
    got[at] = cut_down(got[at], expected[at]);
  }
  return got;
}

TEST(FlinkGraphs, ThePlannerGivesWhatFlinkGave) {
  std::ifstream cases(WEIR_SOURCE_DIR "/tests/conformance/flink-graphs.jsonl");
  int count = 0;
  for (std::string line; std::getline(cases, line); ++count) {
    const json each = json::parse(line);
    const json& expected = each["expect"];
    if (expected.contains("error")) {
      EXPECT_THROW(plan_of(each["program"]), Error) << each["name"];
    } else {
      EXPECT_EQ(cut_down(plan_of(each["program"]), expected), expected) << each["name"];
    }
  }
  EXPECT_EQ(count, 213);
}

TEST(Wiring, WritersAndReadersAgreeOnEveryPointwiseChannel) {
  for (int sources = 1; sources <= 20; ++sources) {
    for (int targets = 1; targets <= 20; ++targets) {
      const plan::Wiring wiring{sources, targets, true};
      std::set<std::pair<int, int>> read;
      std::set<std::pair<int, int>> written;
      for (int target = 0; target < targets; ++target) {
        for (int source = wiring.reads(target).begin; source < wiring.reads(target).end; ++source)
          read.emplace(source, target);
      }
      for (int source = 0; source < sources; ++source) {
        for (int target = wiring.writes(source).begin; target < wiring.writes(source).end; ++target)
          written.emplace(source, target);
      }
      EXPECT_EQ(read, written) << sources << " to " << targets;
    }
  }
}

}  // namespace
}  // namespace weir::test
