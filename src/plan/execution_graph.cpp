#include "plan/execution_graph.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/errors.h"

namespace weir::plan {
namespace {

int scale_down(long index, long to, long from) { return static_cast<int>(index * to / from); }
int scale_up(long index, long to, long from) { return static_cast<int>((index * to + from - 1) / from); }

int default_max_parallelism(int parallelism) {
  return static_cast<int>(
      std::clamp<std::size_t>(std::bit_ceil(parallelism + parallelism / 2UZ), 128, key_group_limit));
}

class DisjointSets {
 public:
  explicit DisjointSets(std::size_t size) : parents_(size) { std::ranges::iota(parents_, 0); }

  /// The least member of the set.
  std::size_t find(std::size_t member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  void unite(std::size_t a, std::size_t b) {
    a = find(a);
    b = find(b);
    parents_[std::max(a, b)] = std::min(a, b);
  }

 private:
  std::vector<std::size_t> parents_;
};

}  // namespace

Span ExecutionVertex::key_groups(int subtask) const {
  return {scale_up(subtask, max_parallelism, parallelism), scale_up(subtask + 1, max_parallelism, parallelism)};
}

Span Wiring::reads(int target) const {
  if (!pointwise) return {0, sources};
  const int first = scale_down(target, sources, targets);
  return {first, sources >= targets ? scale_down(target + 1, sources, targets) : first + 1};
}

Span Wiring::writes(int source) const {
  if (!pointwise) return {0, targets};
  const int end = scale_up(source + 1, targets, sources);
  return {sources >= targets ? end - 1 : scale_up(source, targets, sources), end};
}

ExecutionGraph make_execution_graph(const JobGraph& job) {
  ExecutionGraph graph;
  for (const JobVertex& vertex : job.vertices) {
    const int max_parallelism = vertex.max_parallelism.value_or(default_max_parallelism(vertex.parallelism));
    if (vertex.parallelism > max_parallelism) {
      detail::fail(vertex.name, " has parallelism ", vertex.parallelism, ", above its maximum of ", max_parallelism);
    }
    graph.vertices.push_back({vertex.parallelism, max_parallelism, graph.subtasks});
    graph.subtasks += vertex.parallelism;
  }
  for (const JobEdge& edge : job.edges) {
    graph.edges.push_back(
        {job.vertices[edge.source].parallelism, job.vertices[edge.target].parallelism, edge.is_pointwise()});
  }
  return graph;
}

std::vector<std::vector<std::pair<int, int>>> pipelined_regions(const JobGraph& job, const ExecutionGraph& execution) {
  DisjointSets sets(execution.subtasks);
  for (std::size_t index = 0; index < job.edges.size() && !job.blocking; ++index) {
    const Wiring& wiring = execution.edges[index];
    const std::size_t sources = execution.vertices[job.edges[index].source].first_subtask;
    const std::size_t targets = execution.vertices[job.edges[index].target].first_subtask;
    // Joining each subtask to its first peer connects all that the edge connects.
    for (int target = 0; target < wiring.targets; ++target)
      sets.unite(targets + target, sources + wiring.reads(target).begin);
    for (int source = 0; source < wiring.sources; ++source)
      sets.unite(sources + source, targets + wiring.writes(source).begin);
  }

  std::vector<std::vector<std::pair<int, int>>> regions;
  std::vector<std::size_t> region_led_by(execution.subtasks);
  for (std::size_t subtask = 0; const JobVertex& vertex : job.vertices) {
    for (int index = 0; index < vertex.parallelism; ++index, ++subtask) {
      if (sets.find(subtask) == subtask) {
        region_led_by[subtask] = regions.size();
        regions.emplace_back();
      }
      regions[region_led_by[sets.find(subtask)]].emplace_back(vertex.id, index);
    }
  }
  return regions;
}

}  // namespace weir::plan
