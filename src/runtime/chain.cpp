#include "runtime/chain.h"

#include <algorithm>
#include <map>

#include "base/errors.h"

namespace weir::detail {
namespace {

/// Stands for an input among the operators, and counts its records for error messages.
class InputHead final : public Operator {
 public:
  using Operator::Operator;

  void push(int, Batch& batch) override {
    const std::size_t size = batch.size();
    outlet().emit(batch);
    received_ += size;
  }

  void trace(Origin& origin) override {
    if (origin.row) origin.position = concat("record ", received_ + *origin.row + 1, " of the exchange before it");
  }

 private:
  std::size_t received_ = 0;
};

}  // namespace

/// The innermost call that an exception leaves is the one to blame.
template <class Call>
void Chain::call(Node& node, Call call) {
  const TallyScope scope(node.tallies);
  try {
    call();
  } catch (...) {
    if (!failure_) {
      failure_ = {&node, std::current_exception(), {node.op ? node.op->failed_row() : std::nullopt, ""}};
      // A source that fails has emitted nothing that could be traced back to it.
      if (node.op && node.depth == 0) node.op->trace(failure_->origin);
    }
    throw;
  }
}

/// Wraps each call from the host. A failure stands even if a user's function caught it on the way up.
template <class Step>
void Chain::step(Step step) {
  try {
    step();
    if (context_.attention.load(std::memory_order_relaxed)) attend();
  } catch (...) {
    if (!failure_) throw;
  }
  if (failure_ && !halted_) report();
}

void Chain::report() {
  const Label& label = failure_->node->label;
  std::string position = concat(unit_, ' ', context_.info.index);
  if (const std::string& record = failure_->origin.position; !record.empty())
    position = concat(record, " (", position, ')');
  try {
    std::rethrow_exception(failure_->cause);
  } catch (const Cancelled&) {
    throw;
  } catch (...) {
    std::throw_with_nested(
        JobError(concat(label.name, " at ", spell_site(label.site)), position, describe(failure_->cause)));
  }
}

int Chain::add(const Label& label, const OperatorFactory& make, const TaskInfo& info) {
  Node& node = nodes_.emplace_back(*this, label);
  try {
    call(node, [&] { node.op = make({context_, info}); });
  } catch (...) {
    report();
  }
  node.op->connect(node);
  return static_cast<int>(nodes_.size() - 1);
}

int Chain::add_input(const Label& reader, TaskInput input) {
  const int number = add(reader, factory<InputHead>(), context_.info);
  inputs_.push_back(input);
  input_heads_.push_back(&nodes_.back());
  return number;
}

void Chain::connect(int from, int to, int port, const RecordType* type) {
  nodes_[from].type = type;
  nodes_[from].links.push_back({&nodes_[to], port});
  ++nodes_[to].open_links[port];
}

void Chain::seal() {
  for (Node& node : nodes_) {
    node.unsorted_links = node.open_links[0] + node.open_links[1];
    if (node.unsorted_links == 0) heads_.push_back(&node);
    if (node.links.empty()) tails_.push_back(&node);
  }
  order_ = heads_;
  for (std::size_t next = 0; next < order_.size(); ++next) {
    for (const Link& link : order_[next]->links) {
      link.to->depth = std::max(link.to->depth, order_[next]->depth + 1);
      if (--link.to->unsorted_links == 0) order_.push_back(link.to);
    }
  }
  for (Node& node : nodes_) {
    for (Link& link : node.links) {
      if (node.depth / direct_depth != link.to->depth / direct_depth)
        link.queue = std::make_unique<std::deque<BatchPtr>>();
    }
  }
}

void Chain::restore(std::span<const StatePiece> pieces) {
  std::map<std::string_view, Snapshot> by_owner;
  for (const StatePiece& piece : pieces) by_owner[piece.owner].push_back(piece);
  step([&] {
    for (Node* node : order_) {
      if (!node->label.state_id.empty()) call(*node, [&] { node->op->restore(by_owner[node->label.state_id]); });
    }
  });
}

Poll Chain::poll() {
  while (next_head_ < heads_.size() && heads_[next_head_]->finished) ++next_head_;
  if (next_head_ == heads_.size() || halted_) {
    commit_tallies();
    return {Poll::Status::done};
  }
  Node& head = *heads_[next_head_];
  Poll outcome{};
  step([&] {
    call(head, [&] { outcome = head.op->poll(); });
    if (outcome.status == Poll::Status::done) finish(head);
  });
  return head.finished || halted_ ? Poll{Poll::Status::more} : outcome;
}

void Chain::push(int input, Batch& batch) {
  Node& head = *input_heads_[input];
  step([&] { call(head, [&] { head.op->push(0, batch); }); });
}

void Chain::watermark(int input, Time time) {
  step([&] { advance(*input_heads_[input], time); });
}

void Chain::end_input(int input) {
  step([&] { finish(*input_heads_[input]); });
}

void Chain::flush() {
  step([&] { flush_operators(); });
}

Snapshot Chain::snapshot(SnapshotScope scope) {
  Snapshot snapshot;
  step([&] {
    flush_operators();
    for (Node* node : order_) {
      call(*node, [&] {
        const std::size_t before = snapshot.size();
        node->op->snapshot(scope, snapshot);
        for (StatePiece& piece : std::span(snapshot).subspan(before)) {
          if (node->label.state_id.empty()) fail("another operator with state has the same name; give each a uid");
          piece.owner = node->label.state_id;
        }
      });
    }
  });
  return snapshot;
}

void Chain::emit(Node& from, Batch& batch) {
  if (failure_) std::rethrow_exception(failure_->cause);
  try {
    for (Link& link : from.links) deliver(link, &link == &from.links.back() ? batch : *from.type->copy(batch));
  } catch (...) {
    if (failure_ && !halted_ && failure_->origin.position.empty()) from.op->trace(failure_->origin);
    throw;
  }
}

void Chain::deliver(Link& link, Batch& batch) {
  if (!link.queue) return call(*link.to, [&] { link.to->op->push(link.port, batch); });
  const bool draining = !backlog_.empty();
  const std::size_t bytes = link.queue->emplace_back(batch.take())->bytes();
  backlog_memory_.require(backlog_memory_.bytes() + bytes);
  if (link.queue->size() == 1) backlog_.push_back(&link);
  if (!draining) drain_queues();
}

/// A batch stays in its queue while it is delivered, so that its link stays in the backlog just once.
void Chain::drain_queues() {
  while (!backlog_.empty()) {
    const std::size_t top = backlog_.size() - 1;
    Link& link = *backlog_[top];
    Batch& batch = *link.queue->front();
    backlog_memory_.require(backlog_memory_.bytes() - batch.bytes());
    try {
      call(*link.to, [&] { link.to->op->push(link.port, batch); });
    } catch (...) {
      failure_->origin.row.reset();  // The operators between here and the source have moved on.
      throw;
    }
    link.queue->pop_front();
    if (link.queue->empty()) backlog_.erase(backlog_.begin() + static_cast<std::ptrdiff_t>(top));
  }
}

void Chain::finish(Node& head) {
  for (std::vector<Node*> ended{&head}; !ended.empty();) {
    Node& node = *ended.back();
    ended.pop_back();
    call(node, [&] { node.op->finish(); });
    node.finished = true;
    for (const Link& link : node.links) {
      Node& reader = *link.to;
      if (--reader.open_links[link.port] == 0) call(reader, [&] { reader.op->end_port(link.port); });
      if (reader.open_links[0] + reader.open_links[1] == 0) ended.push_back(&reader);
    }
  }
  // It no longer holds time back.
  if (watermarked_) advance(head, head.watermark);
}

void Chain::advance(Node& head, Time time) {
  watermarked_ = true;
  head.watermark = std::max(head.watermark, time);
  std::optional<Time> least;
  for (const Node* other : heads_) {
    if (!other->finished) least = std::min(least.value_or(other->watermark), other->watermark);
  }
  if (least <= watermark_) return;
  watermark_ = *least;
  for (Node* node : order_) {
    if (!node->finished) call(*node, [&] { node->op->watermark(watermark_); });
  }
  flush_operators();
  context_.output.watermark(watermark_);
}

void Chain::attend() {
  if (failure_) std::rethrow_exception(failure_->cause);
  // Cleared first, so that a stop which comes now is seen either below or at the next check.
  context_.attention.store(false);
  if (context_.info.stop.stop_requested()) {
    context_.attention.store(true);
    throw Cancelled();
  }
  flush_operators();
}

void Chain::halt() {
  flush_operators();
  halted_ = true;
  failure_ = {nullptr, std::make_exception_ptr(Cancelled()), {}};
  std::rethrow_exception(failure_->cause);
}

void Chain::commit_tallies() {
  for (Node& node : nodes_) {
    for (const auto& tally : std::exchange(node.tallies, {})) tally->commit(node.label.computes, node.finished);
  }
}

void Chain::flush_operators() {
  // Only the ends of a chain buffer anything for the outside.
  for (Node* node : tails_) {
    if (!node->finished) call(*node, [&] { node->op->flush(); });
  }
}

}  // namespace weir::detail
