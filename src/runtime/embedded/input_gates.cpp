#include "runtime/embedded/input_gates.h"

#include <algorithm>
#include <ranges>

namespace weir::detail {

void InputGates::add(int channels) {
  gates_.push_back({ProgressMerger(channels), channels, std::vector<bool>(channels)});
  open_ += channels;
}

std::optional<Message> InputGates::next(Inbox& inbox) {
  for (;;) {
    std::optional<Message> message = released_.empty() ? inbox.try_take() : std::move(released_.front());
    if (!released_.empty()) released_.pop_front();
    if (!message || !gates_[message->input].blocked[message->channel]) return message;
    held_.push_back(*std::move(message));
  }
}

std::optional<Barrier> InputGates::deliver(Message message, Task& task) {
  Gate& gate = gates_[message.input];
  const bool ends = message.kind == Message::Kind::end;
  open_ -= ends;
  if (message.kind == Message::Kind::batch) {
    task.push(message.input, *message.batch);
  } else if (message.kind == Message::Kind::barrier) {
    gate.blocked[message.channel] = true;
    aligning_ = message.barrier;
    ++blocked_;
  } else if (ends && --gate.open == 0) {
    task.end_input(message.input);
  } else {
    const Progress before = gate.channels.merged();
    gate.channels.update(message.channel, message.progress);
    if (gate.channels.merged() != before) task.progress(message.input, gate.channels.merged());
  }
  message.loan.repay();

  if (blocked_ == 0 || blocked_ < open_) return std::nullopt;
  blocked_ = 0;
  for (Gate& each : gates_) each.blocked.assign(each.blocked.size(), false);
  std::ranges::move(std::views::reverse(held_), std::front_inserter(released_));
  held_.clear();
  return aligning_;
}

}  // namespace weir::detail
