#pragma once

#include <utility>
#include <vector>

#include "plan/job_graph.h"

namespace weir::plan {

/// Subtasks or key groups, from `begin` up to but not including `end`.
struct Span {
  int begin;
  int end;

  int size() const { return end - begin; }
};

struct ExecutionVertex {
  int parallelism;

  /// Also the number of key groups.
  int max_parallelism;

  /// Subtasks are numbered through the whole job, and this is the number of the vertex's first.
  std::size_t first_subtask;

  Span key_groups(int subtask) const;
};

/// The subtasks on the other side of an edge, for one subtask.
struct Wiring {
  int sources;
  int targets;
  bool pointwise;

  Span reads(int target) const;
  Span writes(int source) const;
};

/// A job graph with its subtasks spelt out. Vertices and edges have the indexes that they have there.
struct ExecutionGraph {
  std::vector<ExecutionVertex> vertices;
  std::vector<Wiring> edges;
  std::size_t subtasks = 0;
};

/// Throws if a vertex has more subtasks than key groups.
ExecutionGraph make_execution_graph(const JobGraph& job);

/// The sets of subtasks that pipelined edges join, which must run and restart together. A subtask is a vertex id and
/// an index.
std::vector<std::vector<std::pair<int, int>>> pipelined_regions(const JobGraph& job, const ExecutionGraph& execution);

/// The subtask that owns a key group, as in Flink.
inline int subtask_of_group(int group, int parallelism, int key_groups) {
  return static_cast<int>(long{group} * parallelism / key_groups);
}

}  // namespace weir::plan
