#include "runtime/embedded/subtask.h"

#include <algorithm>

#include "weir/detail/runtime/watermarks.h"

namespace weir::detail {

Subtask::Subtask(Run& run, Subtasks& peers, SubtaskId id, std::size_t credit)
    : run_(run), peers_(peers), id_(id), context_(run.context_for(id.vertex, id.index, *this)), credit_(credit) {
  const plan::JobGraph& graph = run.job().graph();
  const plan::ExecutionGraph& execution = run.job().execution();
  const plan::JobVertex& vertex = graph.vertices[id.vertex];
  starts_barriers_ = vertex.in_edges.empty() && !run.job().must_end_first(id.vertex);
  for (const int edge : vertex.in_edges) gates_.add(execution.edges[edge].reads(id.index).size());
  for (const int edge : vertex.out_edges) {
    const int reader = graph.edges[edge].target;
    const std::vector<int>& inputs = graph.vertices[reader].in_edges;
    const auto input = static_cast<int>(std::ranges::lower_bound(inputs, edge) - inputs.begin());
    exits_[graph.edges[edge].exchange] = {execution.edges[edge], execution.vertices[reader].first_subtask, input};
  }
}

void Subtask::take_snapshots(std::map<int, std::unique_ptr<SubtaskJournal>> journals, bool periodic,
                             Listener listener) {
  journals_ = std::move(journals);
  listener_ = std::move(listener);
  if (periodic) credit_.follow_pace(context_.clock);
}

Journal* Subtask::journal(int node) {
  const auto found = journals_.find(node);
  return found == journals_.end() ? nullptr : found->second.get();
}

Poll Subtask::step(Task& task) {
  idle_.store(false, std::memory_order_relaxed);
  if ((starts_barriers_ || ended_) && has_request_) answer_request(task);
  if (ended_ || passed_.last) {
    if (run_.stopped()) throw Cancelled();
    return {Poll::Status::done};
  }
  const Poll poll = task.poll();
  if (poll.status == Poll::Status::done) end();
  if (poll.status != Poll::Status::idle) return {Poll::Status::more};

  std::optional<Message> message = gates_.next(inbox_);
  idle_.store(!message, std::memory_order_relaxed);
  if (!message) return poll;
  if (const std::optional<Barrier> barrier = gates_.deliver(*std::move(message), task)) pass(*barrier, task);
  return {Poll::Status::more};
}

void Subtask::request(const Barrier& barrier) {
  const std::scoped_lock lock(mutex_);
  requested_ = barrier;
  has_request_ = true;
  context_.bell->ring();
}

void Subtask::answer_request(Task& task) {
  std::unique_lock lock(mutex_);
  const Barrier barrier = requested_;
  has_request_ = false;
  lock.unlock();
  if (barrier.number > passed_.number) pass(barrier, task);
}

void Subtask::pass(const Barrier& barrier, Task& task) {
  task.snapshot(barrier);
  passed_ = barrier;
  for (const auto& [exchange, exit] : exits_) {
    if (!ended_) tell_all(exit, {.kind = Message::Kind::barrier, .barrier = barrier});
  }
  listener_.on_barrier();
}

void Subtask::end() {
  for (const auto& [exchange, exit] : exits_) tell_all(exit, {.kind = Message::Kind::end, .progress = {latest}});
  if (context_.pace) context_.pace->must_wait({latest, latest}, {earliest, earliest});
  ended_ = true;
  listener_.on_end();
}

void Subtask::release() {
  released_ = true;
  context_.bell->ring();
}

void Subtask::close() {
  inbox_.close();
  credit_.close();
}

void Subtask::send(int exchange, int target, BatchPtr batch) {
  batch = run_.transport(exchange, std::move(batch));
  if (exchange != result_exchange) return post(exits_.at(exchange), target, {Message::Kind::batch, std::move(batch)});
  if (result_.empty()) result_ = {run_.new_blocks(exchange)};
  result_.front()->append(0, std::move(batch));
}

void Subtask::advance(int exchange, Progress progress) {
  tell_all(exits_.at(exchange), {.kind = Message::Kind::progress, .progress = progress});
}

void Subtask::tell_all(const Exit& exit, const Message& message) {
  const plan::Span targets = exit.wiring.writes(id_.index);
  for (int target = targets.begin; target < targets.end; ++target)
    post(exit, target, {.kind = message.kind, .progress = message.progress, .barrier = message.barrier});
}

void Subtask::post(const Exit& exit, int target, Message message) {
  message.input = exit.input;
  message.channel = id_.index - exit.wiring.reads(target).begin;
  // A reader that aligns holds on to credit, so barriers, which end that, must not need any.
  if (message.kind == Message::Kind::batch || message.kind == Message::Kind::progress)
    message.loan = credit_.take(sizeof message + (message.batch ? message.batch->bytes() : 0));
  peers_[exit.first_reader + target]->inbox_.put(std::move(message));
}

std::vector<SubtaskId> list_subtasks(const Job& job) {
  std::vector<SubtaskId> ids;
  for (int vertex = 0; const plan::JobVertex& each : job.graph().vertices) {
    for (int index = 0; index < each.parallelism; ++index) ids.push_back({vertex, index, ids.size()});
    ++vertex;
  }
  return ids;
}

}  // namespace weir::detail
