#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/checkpoint/subtask_journal.h"
#include "runtime/embedded/channels.h"
#include "runtime/embedded/input_gates.h"
#include "runtime/embedded/run.h"

namespace weir::detail {

struct SubtaskId {
  int vertex;
  int index;
  /// Among all of the job's.
  std::size_t number;
};

class Subtask;
using Subtasks = std::vector<std::unique_ptr<Subtask>>;

/// A streaming task's channels, and what feeds it from them.
class Subtask final : Output {
 public:
  /// What its thread tells the host.
  struct Listener {
    std::function<void()> on_barrier = [] {};
    std::function<void()> on_end = [] {};
  };

  Subtask(Run& run, Subtasks& peers, SubtaskId id, std::size_t credit);

  /// Before the task opens. If barriers are `periodic`, little is kept in flight, so that they are quick.
  void take_snapshots(std::map<int, std::unique_ptr<SubtaskJournal>> journals, bool periodic, Listener listener);

  /// Lets the task take a step, or gives it a message. It is idle only if there was neither, and then needs a tick. It
  /// is done after its end or its last barrier, and then only answers requests.
  Poll step(Task& task);

  // From any thread.
  /// A source passes the barrier at its next step, and so does a task that has ended. Others get it from their inputs.
  void request(const Barrier& barrier);
  void release();
  bool is_released() const { return released_; }

  /// Whether it waits neither for input nor for its readers.
  bool is_working() const { return !idle_ && !credit_.is_awaited(); }

  /// Makes whatever it waits for throw.
  void close();

  SubtaskId id() const { return id_; }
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
  std::size_t room() const override { return credit_.paced_limit(); }
  Journal* journal(int node) override;

  void answer_request(Task& task);
  void pass(const Barrier& barrier, Task& task);
  void end();
  void tell_all(const Exit& exit, const Message& message);
  void post(const Exit& exit, int target, Message message);

  Run& run_;
  Subtasks& peers_;
  SubtaskId id_;
  TaskContext context_;
  Inbox inbox_{*context_.bell};
  Credit credit_;
  InputGates gates_;
  std::map<int, Exit> exits_;
  StoredPartition result_;

  std::map<int, std::unique_ptr<SubtaskJournal>> journals_;
  Listener listener_;
  bool starts_barriers_;
  bool ended_ = false;
  Barrier passed_;

  std::mutex mutex_;
  Barrier requested_;
  std::atomic<bool> has_request_ = false;
  std::atomic<bool> released_ = false;
  std::atomic<bool> idle_ = false;
};

/// Of every subtask of the job, in order.
std::vector<SubtaskId> list_subtasks(const Job& job);

}  // namespace weir::detail
