#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "weir/detail/memory/budget.h"
#include "weir/detail/runtime/batch.h"
#include "weir/detail/state/snapshot.h"
#include "weir/task_info.h"

namespace weir {
class Clock;
class FileSystem;
}  // namespace weir

namespace weir::detail {

class Output;
class Storage;

/// Event time, in milliseconds since 1970.
using Time = std::int64_t;

/// What a host lends a task for its lifetime.
struct TaskContext {
  TaskInfo info;
  int key_groups;
  Storage& storage;
  MemoryBudget& budget;
  FileSystem& files;
  Clock& clock;
  Output& output;

  /// A host may run a partition as several tasks, each on a share of one exchange.
  int slice = 0;
  int slices = 1;

  /// The host sets this, from any thread, to have a busy task check `info.stop` and send what it has buffered.
  /// Operators look at it between records, so a slow function delays neither.
  std::atomic<bool> attention = false;
};

/// Where one copy of an operator runs. Below a union, an RDD's partition is not its task's.
struct Placement {
  TaskContext& task;
  TaskInfo info;
};

/// The outcome of one bounded step of a source.
struct Poll {
  enum class Status { more, idle, done };
  Status status;

  /// When idle, the descriptor that turns readable once another step is worth taking, if there is one.
  int wake_fd = -1;
};

/// A failed record's trail, followed upstream one operator at a time.
struct Origin {
  /// Its row in the batch at hand, if it can still be told.
  std::optional<std::size_t> row;

  /// Set by the operator that brought it into the task.
  std::string position;
};

/// An operator's way to the rest of its task.
class Outlet {
 public:
  virtual void emit(Batch& batch) = 0;

  /// Whether `emit` leaves a batch as it was.
  virtual bool only_reads() const = 0;

  /// Sources only: promises that no later record is at or before `time`.
  virtual void advance(Time time) = 0;

  /// Answers `TaskContext::attention`: throws if the job has stopped, and flushes the task otherwise.
  virtual void attend() = 0;

  /// Ends the task well, though it has input left: flushes, and throws past the operators upstream.
  [[noreturn]] virtual void halt() = 0;

 protected:
  ~Outlet() = default;
};

/// One step of a task. Only the task's thread calls it, and it emits only during a call.
class Operator {
 public:
  explicit Operator(const Placement& placement) : task_(placement.task) {}
  virtual ~Operator();

  /// Sources only.
  virtual Poll poll();

  /// May move records out of `batch`, and must not point into it afterwards. `port` tells the sides of a join apart.
  /// By default the batch passes through.
  virtual void push(int port, Batch& batch);

  /// Whether `push` leaves a batch as it was, so that it may be given one that is shared.
  virtual bool only_reads() const;

  /// The task's watermark has risen. What the operator emits now goes out ahead of the watermark.
  virtual void watermark(Time time);

  virtual void end_port(int port);

  /// Called once after the last batch, and never if the job has failed.
  virtual void finish();

  /// Sinks and exchange writers only: passes on what is buffered. It may come in the midst of `push`.
  virtual void flush();

  virtual void snapshot(SnapshotScope scope, Snapshot& snapshot);

  /// Called at most once, before any input, with all the pieces that this copy now owns.
  virtual void restore(std::span<const StatePiece> pieces);

  /// Turns a row of the batch that it is emitting into a row of its own input, or into a position.
  virtual void trace(Origin& origin);

  void connect(Outlet& outlet) { outlet_ = &outlet; }
  Outlet& outlet() const { return *outlet_; }
  TaskContext& task() const { return task_; }

  /// Calls `step(row)` for each row, and remembers the one that throws.
  template <class Step>
  void for_each_row(std::size_t rows, Step step) {
    std::size_t row = 0;
    try {
      for (; row < rows; ++row) step(row);
    } catch (...) {
      failed_row_ = row;
      throw;
    }
  }

  std::optional<std::size_t> failed_row() const { return failed_row_; }

 private:
  TaskContext& task_;
  Outlet* outlet_ = nullptr;
  std::optional<std::size_t> failed_row_;
};

}  // namespace weir::detail
