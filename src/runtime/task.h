#pragma once

#include <span>

#include "weir/detail/runtime/operator.h"

namespace weir::detail {

/// Where a task's output goes. The host provides it, and may block in it for back pressure.
class Output {
 public:
  /// `target` is a subtask of the exchange's reader, or a partition of a shuffle.
  virtual void send(int exchange, int target, BatchPtr batch) = 0;

  /// Goes to every target of the exchange, behind the batches sent so far.
  virtual void advance(int exchange, Progress progress) = 0;

  /// How many bytes the host would like to be on their way at most.
  virtual std::size_t room() const { return SIZE_MAX; }

  /// For the operator with this id, or null if the host takes no snapshots.
  virtual Journal* journal(int /*node*/) { return nullptr; }

 protected:
  ~Output() = default;
};

/// The batches that all producers of an exchange sent to one target.
struct TaskInput {
  int exchange;
  int target;
};

/// One subtask of a job vertex. It is passive: one thread calls it, and it emits only during a call. Channels, barrier
/// alignment, retries and storage belong to the host, so it does not know what drives it.
///
/// A call that fails throws `JobError` or `Cancelled`, and the task must not be called again.
class Task {
 public:
  virtual ~Task() = default;

  /// What the host must feed it. A blocking host feeds them one after another, in this order, each when `poll` is idle.
  virtual std::span<const TaskInput> inputs() const = 0;

  /// Before any other call: takes up what its operators' journals have saved.
  virtual void restore() = 0;

  /// Lets its own sources take one bounded step. It is done once they and all inputs have ended, or it needs no
  /// more of them, with everything sent.
  virtual Poll poll() = 0;

  virtual void push(int input, Batch& batch) = 0;

  /// That of the input's producers together has changed.
  virtual void progress(int input, Progress progress) = 0;

  virtual void end_input(int input) = 0;

  /// Does what is due in processing time, and sends all buffered output. A host calls it before it waits for input or
  /// the task's bell, and again at the time that it returns, unless that is `latest`.
  virtual Time tick() = 0;

  /// Sends all buffered output, and gives the journals the state as of the input so far. It may come after the end.
  virtual void snapshot(const Barrier& barrier) = 0;
};

}  // namespace weir::detail
