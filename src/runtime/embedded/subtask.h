#pragma once

#include <deque>
#include <map>
#include <vector>

#include "runtime/embedded/channels.h"
#include "runtime/embedded/run.h"
#include "runtime/time/progress_merger.h"

namespace weir::detail {

/// Merges the channels of one input.
class InputGate {
 public:
  explicit InputGate(int channels) : channels_(channels), open_(channels) {}

  void deliver(Message& message, Task& task);

 private:
  ProgressMerger channels_;
  int open_;
};

class Subtask;
using Subtasks = std::deque<Subtask>;

/// A streaming task's channels, and what feeds it from them.
class Subtask final : Output {
 public:
  Subtask(Run& run, Subtasks& peers, int vertex, int index, std::size_t credit);

  /// Lets the task take a step, or gives it a message. It is idle only if there was neither, and then needs a tick.
  Poll step(Task& task);

  /// From any thread: makes whatever it waits for throw.
  void close();

  int vertex() const { return vertex_; }
  TaskContext& context() { return context_; }
  const StoredPartition& result() const { return result_; }

 private:
  /// An exchange that this subtask writes.
  struct Exit {
    plan::Wiring wiring;
    std::size_t first_reader;
    int input;
  };

  void send(int exchange, int target, BatchPtr batch) override;
  void advance(int exchange, Progress progress) override;
  void tell_all(const Exit& exit, Message::Kind kind, Progress progress);
  void post(const Exit& exit, int target, Message message);

  Run& run_;
  Subtasks& peers_;
  int vertex_;
  TaskContext context_;
  Inbox inbox_{*context_.bell};
  Credit credit_;
  std::vector<InputGate> gates_;
  std::map<int, Exit> exits_;
  StoredPartition result_;
};

/// Adds every subtask of the job, vertex by vertex. Each may have `credit` bytes in flight.
void add_subtasks(Run& run, Subtasks& subtasks, std::size_t credit);

}  // namespace weir::detail
