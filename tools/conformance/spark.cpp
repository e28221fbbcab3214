#include "spark.h"

#include <map>

namespace conformance {
namespace {

/// Spark's ids are not stable, so stages are listed by what they feed, and parents are places in that list.
Json stages_of(const weir::JobReport& job) {
  std::vector<weir::StageReport> stages = job.stages;
  std::ranges::sort(stages, {}, [](const weir::StageReport& stage) { return std::pair(!stage.feeds, stage.feeds); });
  Json list;
  for (const weir::StageReport& stage : stages) {
    std::vector<std::size_t> parents;
    for (std::size_t place = 0; place < stages.size(); ++place) {
      if (std::ranges::contains(stage.parents, stages[place].id)) parents.push_back(place);
    }
    list.push_back({{"kind", stage.feeds ? "shuffle-map" : "result"},
                    {"last", stage.last},
                    {"rdds", stage.rdds},
                    {"tasks", stage.tasks},
                    {"parents", parents},
                    {"ran", stage.tasks_run > 0}});
    if (stage.feeds) list.back()["feeds"] = *stage.feeds;
  }
  return list;
}

Json describe(const Rows& rows) {
  const auto partitioner = rows.partitioner();
  const char* kind = !partitioner                                                  ? "none"
                     : partitioner->kind() == weir::Partitioner<long>::Kind::range ? "range"
                                                                                   : "hash";
  return {{"rdd", rows.id()}, {"partitions", rows.partitions()}, {"partitioner", kind}};
}

Rows transform(weir::Context& ctx, const Step& step) {
  const std::string op = step.json.at("op");
  if (op == "parallelize") return ctx.parallelize(step.json.at("rows").get<std::vector<Row>>(), step.partitions());
  for (const auto attempt : {narrow_step, by_key_step, two_input_step}) {
    if (std::optional<Rows> rows = attempt(op, step)) return *rows;
  }
  throw std::invalid_argument("unknown operation " + op);
}

Json outcome_of(const Step& step) {
  try {
    return {{"value", run_action(step.json.at("action"), step)}};
  } catch (const weir::Error&) {
    return {{"error", true}};
  }
}

}  // namespace

Json answer_spark(const std::string& kind, const Json& program, weir::Options options) {
  std::optional<weir::JobReport> last_job;
  options.parallelism = program.value("defaultParallelism", 0);
  options.on_job_end = [&](const weir::JobReport& job) { last_job = job; };
  weir::Context ctx(options);

  std::map<std::size_t, Rows> made;
  Json steps = Json::array();
  Json actions = Json::array();
  for (const Json& json : program.at("steps")) {
    Step step{json, {}};
    for (const std::size_t input : json.value("in", std::vector<std::size_t>())) step.inputs.push_back(made.at(input));
    if (json.contains("op")) {
      steps.push_back(describe(made.emplace(steps.size(), transform(ctx, step)).first->second));
    } else {
      actions.push_back(outcome_of(step));
      steps.push_back(Json::object());
    }
    if (const auto job = std::exchange(last_job, std::nullopt)) steps.back()["stages"] = stages_of(*job);
  }
  return kind == "spark-stages" ? Json{{"steps", steps}} : Json{{"actions", actions}};
}

}  // namespace conformance
