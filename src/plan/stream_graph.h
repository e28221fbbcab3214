#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "plan/transformation.h"
#include "weir/options.h"

namespace weir::plan {

inline constexpr std::size_t edge_limit = 1'000'000;

struct StreamSettings {
  struct Execution {
    int parallelism = 1;
    std::optional<int> max_parallelism{};
    bool chaining = true;
  };
  struct Checkpoint {
    std::optional<std::string> directory{};
    std::optional<long> interval_ms{};
  };
  struct SavepointRestore {
    std::optional<std::string> path{};
    std::vector<std::string> dropped{};
  };

  std::string job_name{};
  Mode mode = Mode::streaming;
  Execution execution{};
  Checkpoint checkpoint{};
  SavepointRestore savepoint_restore{};
};

struct StreamNode {
  int id;
  std::string name;
  int parallelism;
  std::optional<int> max_parallelism;
  std::string slot_sharing_group;
  bool keyed;

  /// Whether all its sources end.
  bool bounded;

  /// Set if its records have event time.
  std::optional<Late> late;

  /// Whether its records are dealt out anew before event time is declared, which would mix up several readers' order.
  bool one_reader;

  /// Whether another input waits for all its records, so that it must never wait in turn.
  bool feeds_side_input;

  /// What its state goes by: its uid, else its name, else its kind and its number among the stateful ones of that kind.
  /// Empty if it has no state, or if the name is not its alone.
  std::string state_id;

  /// Indexes into the graph's edges.
  std::vector<int> in_edges;
  std::vector<int> out_edges;

  const Transformation* transformation;
};

struct StreamEdge {
  std::string id;
  int source;
  int target;

  /// 1 or 2 for the sides of a two-input operator, and otherwise 0.
  int input;
  Partitioning partitioning;

  /// The step that asked for the partitioning, or null if it follows from the parallelism of the ends.
  const Transformation* requested_by;
  /// Null for the main output.
  const Transformation* side_output;
};

/// Points into the transformations, which must outlive it.
struct StreamGraph {
  StreamSettings settings;

  /// The mode that the job runs in: never `automatic`.
  Mode mode = Mode::streaming;

  /// By id, so every edge leads to a later node.
  std::map<int, StreamNode> nodes{};
  std::vector<StreamEdge> edges{};
};

/// What each translated transformation became: a node, or null for a virtual one.
using AlreadyTransformed = std::map<int, const StreamNode*>;

/// Sees each step of `generate_stream_graph`, just after it is taken.
class GeneratorObserver {
 public:
  /// `reader` is the transformation that needs it, or null if it is next among the recorded ones.
  virtual void reached(const Transformation& step, const Transformation* reader, const AlreadyTransformed& done) = 0;
  virtual void translated(const Transformation& step, const StreamGraph& graph, const AlreadyTransformed& done) = 0;

 protected:
  ~GeneratorObserver() = default;
};

/// Translates the recorded operators in order, the inputs of each first. Throws if they make no valid job.
StreamGraph generate_stream_graph(std::span<const TransformationPtr> recorded, StreamSettings settings,
                                  GeneratorObserver* observer = nullptr);

/// "FORWARD", "HASH" and so on.
std::string_view name_of(Partitioning partitioning);

}  // namespace weir::plan
