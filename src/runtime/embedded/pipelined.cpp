#include "runtime/embedded/pipelined.h"

#include <poll.h>

#include <algorithm>
#include <limits>
#include <map>

#include "base/descriptor.h"
#include "base/errors.h"
#include "runtime/embedded/channels.h"
#include "runtime/embedded/nudger.h"
#include "runtime/embedded/threads.h"

namespace weir::detail {
namespace {

/// Merges the channels of one input: its watermark is the least among those that have not ended.
class InputGate {
 public:
  explicit InputGate(int channels) : watermarks_(channels, earliest), open_(channels) {}

  void deliver(Message& message, Task& task) {
    if (message.kind == Message::Kind::batch) return task.push(message.input, *message.batch);
    const bool ended = message.kind == Message::Kind::end;
    if (ended && --open_ == 0) return task.end_input(message.input);
    watermarks_[message.channel] = ended ? std::numeric_limits<Time>::max() : message.time;
    watermarked_ |= !ended;
    if (!watermarked_) return;
    if (const Time least = std::ranges::min(watermarks_); least > passed_)
      task.watermark(message.input, passed_ = least);
  }

 private:
  static constexpr Time earliest = std::numeric_limits<Time>::min();

  std::vector<Time> watermarks_;
  int open_;
  bool watermarked_ = false;
  Time passed_ = earliest;
};

class Subtask;
using Subtasks = std::deque<Subtask>;

class Subtask final : Output {
 public:
  Subtask(Run& run, Subtasks& peers, Nudger& nudger, int vertex, int index, std::size_t credit)
      : run_(run),
        peers_(peers),
        vertex_(vertex),
        context_(run.context_for(vertex, index, *this)),
        watch_(nudger.watch(context_.attention)),
        credit_(credit) {
    const plan::JobGraph& graph = run.job().graph();
    const plan::ExecutionGraph& execution = run.job().execution();
    for (const int edge : graph.vertices[vertex].in_edges)
      gates_.emplace_back(execution.edges[edge].reads(index).size());
    for (const int edge : graph.vertices[vertex].out_edges) {
      const int reader = graph.edges[edge].target;
      const std::vector<int>& inputs = graph.vertices[reader].in_edges;
      const auto input = static_cast<int>(std::ranges::lower_bound(inputs, edge) - inputs.begin());
      exits_[graph.edges[edge].exchange] = {execution.edges[edge], execution.vertices[reader].first_subtask, input};
    }
  }

  const std::string& name() const { return run_.job().graph().vertices[vertex_].name; }

  const StoredPartition& result() const { return result_; }

  void run() {
    watch_.set_busy(true);
    run_.run_task(
        vertex_, context_, [this](Task& task) { drive(task); }, [](const std::exception_ptr&) { return false; });
    watch_.set_busy(false);
  }

  /// From any thread: makes whatever it waits for throw.
  void close() {
    inbox_.close();
    credit_.close();
  }

 private:
  /// An exchange that this subtask writes.
  struct Exit {
    plan::Wiring wiring;
    std::size_t first_reader;
    int input;
  };

  void drive(Task& task) {
    for (Poll poll = task.poll(); poll.status != Poll::Status::done; poll = task.poll()) {
      if (poll.status == Poll::Status::more) continue;
      if (std::optional<Message> message = inbox_.try_take()) {
        gates_[message->input].deliver(*message, task);
        message->credit->give_back(message->bytes);
      } else {
        task.flush();
        wait(poll);
      }
    }
    tell_all(Message::Kind::end);
  }

  void wait(Poll poll) {
    watch_.set_busy(false);
    if (poll.wake_fd < 0) {
      inbox_.wait();
    } else {
      wait_for_descriptor(poll.wake_fd, POLLIN, context_.info.stop);
    }
    watch_.set_busy(true);
  }

  void send(int exchange, int target, BatchPtr batch) override {
    batch = run_.transport(exchange, std::move(batch));
    if (exchange != result_exchange) return post(exits_.at(exchange), target, {Message::Kind::batch, std::move(batch)});
    if (result_.empty()) result_ = {run_.new_blocks(exchange)};
    result_.front()->append(0, std::move(batch));
  }

  void watermark(Time time) override { tell_all(Message::Kind::watermark, time); }

  void tell_all(Message::Kind kind, Time time = 0) {
    for (const auto& [exchange, exit] : exits_) {
      const plan::Span targets = exit.wiring.writes(context_.info.index);
      for (int target = targets.begin; target < targets.end; ++target) post(exit, target, {.kind = kind, .time = time});
    }
  }

  void post(const Exit& exit, int target, Message message) {
    message.input = exit.input;
    message.channel = context_.info.index - exit.wiring.reads(target).begin;
    message.credit = &credit_;
    message.bytes = sizeof message + (message.batch ? message.batch->bytes() : 0);
    credit_.take(message.bytes);
    peers_[exit.first_reader + target].inbox_.put(std::move(message));
  }

  Run& run_;
  Subtasks& peers_;
  int vertex_;
  TaskContext context_;
  Nudger::Watch& watch_;
  Inbox inbox_;
  Credit credit_;
  std::vector<InputGate> gates_;
  std::map<int, Exit> exits_;
  StoredPartition result_;
};

std::size_t count_producers(const plan::JobGraph& graph) {
  std::size_t producers = 0;
  for (const plan::JobVertex& vertex : graph.vertices) producers += vertex.out_edges.empty() ? 0 : vertex.parallelism;
  return producers;
}

}  // namespace

Outcome run_pipelined(Run& run) {
  const plan::JobGraph& graph = run.job().graph();
  const std::size_t count = run.job().execution().subtasks;
  if (count > streaming_subtask_limit) {
    fail("the job has ", count, " subtasks, but streaming mode gives each a thread and allows ",
         streaming_subtask_limit, "; lower the parallelism, or use batch mode");
  }

  MemoryBudget& budget = run.services().storage.budget();
  const std::size_t producers = count_producers(graph);
  const std::size_t credit = std::clamp<std::size_t>(budget.limit() / 8 / (producers + 1), 1, 2 << 20);
  Reservation in_flight(budget, "batches in flight");
  in_flight.require(credit * producers);

  Nudger nudger;
  Subtasks subtasks;
  for (int vertex = 0; const plan::JobVertex& each : graph.vertices) {
    for (int index = 0; index < each.parallelism; ++index)
      subtasks.emplace_back(run, subtasks, nudger, vertex, index, credit);
    ++vertex;
  }
  const std::stop_callback close_all(run.stop_token(), [&] { std::ranges::for_each(subtasks, &Subtask::close); });

  std::atomic<std::size_t> running = count;
  std::vector<std::jthread> threads;
  try {
    threads.reserve(count);
    for (Subtask& subtask : subtasks) {
      threads.push_back(start_task_thread(subtask.name(), [&] {
        subtask.run();
        if (--running == 0) nudger.stop();
      }));
    }
    nudger.run(run.services().clock);
  } catch (...) {
    run.fail(std::current_exception());
  }
  threads.clear();

  Outcome outcome;
  for (const Subtask& subtask : subtasks) outcome.results.push_back(subtask.result());
  for (const plan::JobVertex& vertex : graph.vertices) outcome.tasks_run.push_back(vertex.parallelism);
  return outcome;
}

}  // namespace weir::detail
