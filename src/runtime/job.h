#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "plan/execution_graph.h"
#include "runtime/storage/partition_store.h"
#include "runtime/task.h"
#include "weir/detail/runtime/logic.h"

namespace weir::detail {

class Checkpointer;

/// The exchange whose batches, all sent to target 0, go back to the program.
inline constexpr int result_exchange = -1;

/// A planned job, and the means to start any of its tasks. The plan that it was made from must outlive it.
class Job {
 public:
  virtual ~Job() = default;

  virtual const plan::JobGraph& graph() const = 0;
  virtual const plan::ExecutionGraph& execution() const = 0;

  /// What travels through an exchange.
  virtual const RecordType& type_of(int exchange) const = 0;

  /// Starts the subtask `context.info.index` of the vertex with this index. Threads call it concurrently.
  virtual std::unique_ptr<Task> open(int vertex, TaskContext& context) const = 0;

  virtual std::vector<Committer*> committers() const = 0;

  /// Requested when sources that have no end should end all the same.
  virtual std::stop_token ending() const { return {}; }
  virtual std::stop_token draining() const { return {}; }
  virtual bool is_endless() const { return false; }

  /// Whether the vertex's sources can go back to a checkpoint.
  virtual bool can_replay(int /*vertex*/) const { return true; }

  /// Whether a checkpoint must wait for the vertex to end.
  virtual bool must_end_first(int /*vertex*/) const { return false; }

  /// The subtasks that must run, of a vertex whose output no other reads.
  virtual plan::Span wanted(int vertex) const { return {0, graph().vertices[vertex].parallelism}; }

  /// Where a blocking exchange outlives the job, or null.
  virtual std::shared_ptr<PartitionStore> kept(int /*exchange*/) const { return nullptr; }

  /// The exchanges that a vertex reads with this many targets for each subtask, and that slices of it could share out.
  struct Divisible {
    std::vector<int> exchanges;
    int targets_each = 1;
  };
  virtual Divisible divisible(int /*vertex*/) const { return {}; }
};

struct Outcome {
  /// What each subtask sent to the result exchange, for the vertex that does.
  std::vector<StoredPartition> results{};

  /// By vertex.
  std::vector<int> tasks_run{};

  /// Set if a streaming job was stopped with input left: where its state is, if it was kept.
  std::optional<std::string> suspended{};
};

/// Runs jobs: on threads of this process, or on a cluster.
class Host {
 public:
  virtual ~Host() = default;

  /// Throws the job's first failure. Either way, no task is left running. Any thread may call it. Only a
  /// streaming job has a checkpointer.
  virtual Outcome run(const Job& job, std::stop_token cancel, Checkpointer* checkpointer) = 0;
};

}  // namespace weir::detail
