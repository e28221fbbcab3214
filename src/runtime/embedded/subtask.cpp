#include "runtime/embedded/subtask.h"

#include <algorithm>

namespace weir::detail {

void InputGate::deliver(Message& message, Task& task) {
  if (message.kind == Message::Kind::batch) return task.push(message.input, *message.batch);
  if (message.kind == Message::Kind::end && --open_ == 0) return task.end_input(message.input);
  const Progress before = channels_.merged();
  channels_.update(message.channel, message.progress);
  if (channels_.merged() != before) task.progress(message.input, channels_.merged());
}

Subtask::Subtask(Run& run, Subtasks& peers, int vertex, int index, std::size_t credit)
    : run_(run), peers_(peers), vertex_(vertex), context_(run.context_for(vertex, index, *this)), credit_(credit) {
  const plan::JobGraph& graph = run.job().graph();
  const plan::ExecutionGraph& execution = run.job().execution();
  for (const int edge : graph.vertices[vertex].in_edges) gates_.emplace_back(execution.edges[edge].reads(index).size());
  for (const int edge : graph.vertices[vertex].out_edges) {
    const int reader = graph.edges[edge].target;
    const std::vector<int>& inputs = graph.vertices[reader].in_edges;
    const auto input = static_cast<int>(std::ranges::lower_bound(inputs, edge) - inputs.begin());
    exits_[graph.edges[edge].exchange] = {execution.edges[edge], execution.vertices[reader].first_subtask, input};
  }
}

Poll Subtask::step(Task& task) {
  const Poll poll = task.poll();
  if (poll.status == Poll::Status::done) {
    for (const auto& [exchange, exit] : exits_) tell_all(exit, Message::Kind::end, {latest});
  }
  if (poll.status != Poll::Status::idle) return poll;
  std::optional<Message> message = inbox_.try_take();
  if (!message) return poll;
  gates_[message->input].deliver(*message, task);
  message->credit->give_back(message->bytes);
  return {Poll::Status::more};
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
  tell_all(exits_.at(exchange), Message::Kind::progress, progress);
}

void Subtask::tell_all(const Exit& exit, Message::Kind kind, Progress progress) {
  const plan::Span targets = exit.wiring.writes(context_.info.index);
  for (int target = targets.begin; target < targets.end; ++target)
    post(exit, target, {.kind = kind, .progress = progress});
}

void Subtask::post(const Exit& exit, int target, Message message) {
  message.input = exit.input;
  message.channel = context_.info.index - exit.wiring.reads(target).begin;
  message.credit = &credit_;
  message.bytes = sizeof message + (message.batch ? message.batch->bytes() : 0);
  credit_.take(message.bytes);
  peers_[exit.first_reader + target].inbox_.put(std::move(message));
}

void add_subtasks(Run& run, Subtasks& subtasks, std::size_t credit) {
  for (int vertex = 0; const plan::JobVertex& each : run.job().graph().vertices) {
    for (int index = 0; index < each.parallelism; ++index) subtasks.emplace_back(run, subtasks, vertex, index, credit);
    ++vertex;
  }
}

}  // namespace weir::detail
