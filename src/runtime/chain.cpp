#include "runtime/chain.h"

#include <algorithm>
#include <ranges>

#include "base/errors.h"
#include "weir/detail/runtime/meter.h"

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
void Chain::guard(Step step) {
  try {
    step();
  } catch (...) {
    if (!failure_) throw;
  }
  if (failure_ && !halted_) report();
}

/// Not for a restore or a snapshot, after which a tick would come too soon.
template <class Step>
void Chain::step(Step step) {
  guard([&] {
    step();
    if (context_.attention.load(std::memory_order_relaxed)) attend();
    if (tick_due_) tick_operators();
  });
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

int Chain::add(const Label& label, const OperatorFactory& make, const Placement& placement) {
  Node& node = nodes_.emplace_back(*this, label);
  try {
    call(node, [&] { node.op = make(placement); });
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

int Chain::add_side(int from, std::string_view tag, const RecordType* type) {
  const int number = add({nodes_[from].label.name, nodes_[from].label.site}, factory<Operator>(), context_.info);
  Node& side = nodes_[number];
  side.tag = tag;
  side.type = type;
  side.open_links[0] = side.lanes = 1;
  std::vector<Link>& links = nodes_[from].links;
  links.insert(links.begin(), {&side, 0, 0});
  ++nodes_[from].sides;
  return number;
}

void Chain::connect(int from, int to, int port, const RecordType* type, bool timed) {
  nodes_[from].type = type;
  nodes_[from].links.push_back({&nodes_[to], port, timed ? nodes_[to].lanes++ : -1});
  ++nodes_[to].open_links[port];
}

Operator* Chain::Node::side(std::string_view wanted, const RecordType& its_type) {
  for (const Link& link : std::span(links).first(sides)) {
    if (link.to->tag != wanted) continue;
    if (link.to->type != &its_type) fail("the side output ", wanted, " is read as another type than is written to it");
    return link.to->op.get();
  }
  return nullptr;
}

void Chain::seal() {
  for (Node& node : nodes_) {
    node.unsorted_links = node.open_links[0] + node.open_links[1];
    if (node.unsorted_links == 0) heads_.push_back(&node);
    if (node.links.empty()) tails_.push_back(&node);
    if (node.lanes > 1) node.merger = std::make_unique<ProgressMerger>(node.lanes);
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
      if (node.depth / direct_depth != link.to->depth / direct_depth) link.queue = std::make_unique<std::deque<Item>>();
    }
  }
}

void Chain::restore() {
  guard([&] {
    for (Node* node : std::views::reverse(order_)) {
      if (node->op->journal()) call(*node, [&] { node->op->restore(); });
    }
  });
}

Poll Chain::poll() {
  if (Node* node = std::exchange(resuming_, nullptr); node && !node->finished) {
    step([&] { call(*node, [&] { node->op->resume(); }); });
    return {Poll::Status::more};
  }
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

void Chain::progress(int input, Progress progress) {
  step([&] { advance(*input_heads_[input], progress); });
}

void Chain::end_input(int input) {
  step([&] { finish(*input_heads_[input]); });
}

Time Chain::tick() {
  Time next = latest;
  step([&] {
    context_.starved = true;
    next = tick_operators();
    context_.starved = false;
  });
  return resuming_ ? earliest : next;
}

void Chain::snapshot(const Barrier& barrier) {
  guard([&] {
    for (Node* node : order_) {
      if (node->op->journal() || node->depth == 0) call(*node, [&] { node->op->snapshot(barrier); });
    }
    flush_operators();
  });
}

void Chain::emit(Node& from, Batch& batch) {
  if (failure_) std::rethrow_exception(failure_->cause);
  if (Meter* meter = from.label.meters_out) meter->records_out.add(batch.size());
  try {
    for (Link& link : std::span(from.links).subspan(from.sides)) {
      if (link.queue) {
        enqueue(link, &link == &from.links.back() ? batch.take() : from.type->copy(batch));
      } else {
        deliver(link, &link == &from.links.back() ? batch : *from.type->copy(batch));
      }
    }
  } catch (...) {
    if (failure_ && !halted_ && failure_->origin.position.empty()) from.op->trace(failure_->origin);
    throw;
  }
}

void Chain::advance(Node& from, Progress progress) {
  if (failure_) std::rethrow_exception(failure_->cause);
  if (std::exchange(from.sent, progress) == progress) return;
  if (Meter* meter = from.label.meters_out) {
    meter->watermark.store(progress.watermark, std::memory_order_relaxed);
    meter->idle.store(progress.idle, std::memory_order_relaxed);
  }
  for (Link& link : from.links) link.queue ? enqueue(link, progress) : deliver(link, progress);
}

void Chain::deliver(Link& link, Batch& batch) {
  if (Meter* meter = link.to->label.meters_in) meter->records_in.add(batch.size());
  call(*link.to, [&] { link.to->op->push(link.port, batch); });
}

void Chain::deliver(Link& link, Progress progress) {
  Node& node = *link.to;
  if (link.lane < 0) return;
  if (node.merger) {
    node.merger->update(link.lane, progress);
    progress = node.merger->merged();
  }
  if (std::exchange(node.received, progress) != progress) call(node, [&] { node.op->progress(progress); });
}

void Chain::enqueue(Link& link, Item item) {
  const bool draining = !backlog_.empty();
  if (const auto* batch = std::get_if<BatchPtr>(&item))
    backlog_memory_.require(backlog_memory_.bytes() + (*batch)->bytes());
  link.queue->push_back(std::move(item));
  if (link.queue->size() == 1) backlog_.push_back(&link);
  if (!draining) drain_queues();
}

/// An item stays in its queue while it is delivered, so that its link stays in the backlog just once.
void Chain::drain_queues() {
  while (!backlog_.empty()) {
    const std::size_t top = backlog_.size() - 1;
    Link& link = *backlog_[top];
    try {
      if (const auto* batch = std::get_if<BatchPtr>(&link.queue->front())) {
        backlog_memory_.record(backlog_memory_.bytes() - (*batch)->bytes());
        deliver(link, **batch);
      } else {
        deliver(link, std::get<Progress>(link.queue->front()));
      }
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
    if (Meter* meter = node.label.meters_out) meter->watermark = latest;
    for (Link& link : node.links) {
      Node& reader = *link.to;
      if (--reader.open_links[link.port] == 0) call(reader, [&] { reader.op->end_port(link.port); });
      if (reader.open_links[0] + reader.open_links[1] == 0) {
        ended.push_back(&reader);
      } else {
        deliver(link, Progress{latest});
      }
    }
  }
}

void Chain::attend() {
  if (failure_) std::rethrow_exception(failure_->cause);
  // Cleared first, so that a stop which comes now is seen either below or at the next check.
  context_.attention.store(false);
  if (context_.info.stop.stop_requested()) {
    context_.attention.store(true);
    throw Cancelled();
  }
  tick_due_ = !context_.batch;
  if (tick_due_) context_.now();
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

Time Chain::tick_operators() {
  const Time now = context_.now();
  Time next = latest;
  for (Node* node : order_) {
    if (!node->finished) call(*node, [&] { next = std::min(next, node->op->tick(now)); });
  }
  flush_operators();
  tick_due_ = false;
  return next;
}

void Chain::flush_operators() {
  // Only the ends of a chain buffer anything for the outside.
  for (Node* node : tails_) {
    if (!node->finished) call(*node, [&] { node->op->flush(); });
  }
}

}  // namespace weir::detail
