#include <ranges>

#include "base/strings.h"
#include "plan/explain/drawing.h"
#include "plan/explain/formats.h"

namespace weir::plan {
namespace {

using detail::concat;

/// Only the end of a long list is shown, or a trace would grow with the square of the graph.
std::string spell(const auto& items, auto spell_item) {
  constexpr std::size_t most = 16;
  if (items.size() <= most) return detail::join(items, ", ", spell_item);
  const std::ranges::subrange last(std::prev(items.end(), most), items.end());
  return concat('(', items.size() - most, " more), ", detail::join(last, ", ", spell_item));
}

class Steps {
 public:
  void add(std::vector<std::string> cells) { table_.push_back(std::move(cells)); }

  /// Lines up the steps so far, and adds a line of its own.
  void heading(const std::string& text) {
    for (const std::string& line : align(std::exchange(table_, {}))) page_ += concat("  ", line, '\n');
    page_ += text;
  }

  std::string finish() {
    heading("");
    return std::move(page_);
  }

 private:
  std::vector<std::vector<std::string>> table_;
  std::string page_;
};

class StageTrace final : public StageObserver {
 public:
  void started(const StageWalk& walk) override {
    steps.heading(concat("walk back from RDD ", walk.waiting_for_visit.back()->id, '\n'));
    record("start", walk);
  }

  void popped(const StageWalk& walk, const Rdd& rdd, bool seen_before) override {
    record(concat("pop ", rdd.id, seen_before ? ": visited before" : ": visit " + rdd.name), walk);
  }

  void followed(const StageWalk& walk, const Dependency& dependency) override {
    record(concat(dependency.is_shuffle() ? "  shuffle: add parent " : "  narrow: push ", dependency.parent->id), walk);
  }

  void created(const Stage& stage) override {
    steps.heading(concat("create stage ", stage.id, " = {", spell(stage.rdds, id_of), '}',
                         stage.parents.empty() ? "" : " with parent stages " + spell(stage.parents, std::identity{}),
                         '\n'));
  }

  Steps steps;

 private:
  static int id_of(const Rdd* rdd) { return rdd->id; }

  void record(std::string step, const StageWalk& walk) {
    const auto shuffled_rdd = [](const Shuffle& shuffle) { return shuffle.dependency().parent->id; };
    steps.add({std::move(step), concat("waitingForVisit=[", spell(walk.waiting_for_visit, id_of), ']'),
               concat("visited={", spell(walk.visited, std::identity{}), '}'),
               concat("parents={", spell(walk.parents, shuffled_rdd), '}')});
  }
};

class GeneratorTrace final : public GeneratorObserver {
 public:
  void reached(const Transformation& step, const Transformation* reader, const AlreadyTransformed& done) override {
    if (!reader) steps.heading(concat("transform ", step.id, " (", detail::one_line(step.display_name()), ")\n"));
    const std::string subject = reader ? concat("input ", step.id, " of ", reader->id) : concat(step.id);
    record(subject + (done.contains(step.id) ? " is already transformed" : " is not transformed yet"), done);
  }

  void translated(const Transformation& step, const StreamGraph& graph, const AlreadyTransformed& done) override {
    const StreamNode* node = done.at(step.id);
    record(concat(node ? "add node " : "add virtual node ", step.id, " (", step.display_name(), ')'), done);
    if (!node) return;
    for (const int index : node->in_edges) {
      const StreamEdge& edge = graph.edges[index];
      record(concat("add edge ", edge.source, " -> ", edge.target, " (", name_of(edge.partitioning), ')'), done);
    }
  }

  Steps steps;

 private:
  void record(std::string step, const AlreadyTransformed& done) {
    const auto entry = [](const auto& pair) { return concat(pair.first, pair.second ? "" : " (virtual)"); };
    steps.add({std::move(step), concat("alreadyTransformed={", spell(done, entry), '}')});
  }
};

}  // namespace

std::string trace_stage_cutting(const Rdd& result) {
  StageTrace trace;
  cut_stages(result, &trace);
  return trace.steps.finish();
}

std::string trace_generator(std::span<const TransformationPtr> recorded, const StreamSettings& settings) {
  GeneratorTrace trace;
  generate_stream_graph(recorded, settings, &trace);
  return trace.steps.finish();
}

}  // namespace weir::plan
