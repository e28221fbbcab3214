#include "plan/stages.h"

#include <algorithm>

namespace weir::plan {
namespace {

/// A stage that waits for its parents to get their ids.
struct Draft {
  Stage stage;
  std::vector<Shuffle> unresolved;
};

Draft walk_back(const Rdd& last, std::optional<Shuffle> feeds, StageObserver* observer) {
  Stage stage{.id = -1, .last = &last, .rdds = {}, .feeds = feeds, .parents = {}};
  StageWalk walk{.waiting_for_visit = {&last}, .visited = {}, .parents = {}};
  if (observer) observer->started(walk);
  while (!walk.waiting_for_visit.empty()) {
    const Rdd& rdd = *walk.waiting_for_visit.back();
    walk.waiting_for_visit.pop_back();
    const bool seen_before = !walk.visited.insert(rdd.id).second;
    if (observer) observer->popped(walk, rdd, seen_before);
    if (seen_before) continue;
    stage.rdds.push_back(&rdd);
    for (int input = 0; const Dependency& dependency : rdd.dependencies) {
      if (dependency.is_shuffle()) {
        walk.parents.push_back({&rdd, input});
      } else {
        walk.waiting_for_visit.push_back(dependency.parent.get());
      }
      if (observer) observer->followed(walk, dependency);
      ++input;
    }
  }
  std::ranges::sort(stage.rdds, {}, &Rdd::id);
  return {std::move(stage), std::move(walk.parents)};
}

}  // namespace

StageGraph cut_stages(const Rdd& result, StageObserver* observer) {
  StageGraph graph;
  std::vector<Draft> drafts;
  drafts.push_back(walk_back(result, std::nullopt, observer));
  while (!drafts.empty()) {
    auto& [stage, unresolved] = drafts.back();
    if (unresolved.empty()) {
      stage.id = static_cast<int>(graph.stages.size());
      std::ranges::sort(stage.parents);
      if (stage.feeds) graph.stage_writing.emplace(*stage.feeds, stage.id);
      if (observer) observer->created(stage);
      graph.stages.push_back(std::move(stage));
      drafts.pop_back();
    } else if (const auto parent = graph.stage_writing.find(unresolved.back()); parent != graph.stage_writing.end()) {
      stage.parents.push_back(parent->second);
      unresolved.pop_back();
    } else {
      const Shuffle shuffle = unresolved.back();
      drafts.push_back(walk_back(*shuffle.dependency().parent, shuffle, observer));
    }
  }
  return graph;
}

}  // namespace weir::plan
