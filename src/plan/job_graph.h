#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plan/stages.h"
#include "plan/stream_graph.h"

namespace weir::plan {

/// A chain of stream operators, or a stage.
struct JobVertex {
  /// The id of the chain's head, or of the stage.
  int id;
  std::string name;

  /// The ids of its stream nodes or RDDs, ascending.
  std::vector<int> nodes;
  int parallelism;
  std::optional<int> max_parallelism{};
  bool keyed = false;

  /// Indexes into the graph's edges.
  std::vector<int> in_edges{};
  std::vector<int> out_edges{};
};

struct JobEdge {
  /// Indexes into the graph's vertices.
  int source;
  int target;
  Partitioning partitioning;

  /// What the source writes: the index of a stream edge, or the id of a stage. Several stages may read one.
  int exchange;

  bool is_pointwise() const { return partitioning == Partitioning::forward || partitioning == Partitioning::rescale; }
};

/// What a host runs, whichever API it came from.
struct JobGraph {
  /// Whether an exchange is read only once it is complete, or as it is written.
  bool blocking = true;

  /// By id, so every edge leads to a later vertex.
  std::vector<JobVertex> vertices;
  std::vector<JobEdge> edges;

  /// The ids of vertices whose subtasks may share a slot.
  std::vector<std::vector<int>> slot_groups;
};

/// Whether an edge's ends run as one task, and if not, the first reason against it.
enum class ChainVerdict {
  chained,
  chaining_off,
  not_forward,
  several_inputs,
  other_slot_group,
  source_refuses,
  target_refuses
};

ChainVerdict chain_verdict(const StreamGraph& graph, const StreamEdge& edge);

JobGraph make_job_graph(const StreamGraph& graph);
JobGraph make_job_graph(const StageGraph& graph);

}  // namespace weir::plan
