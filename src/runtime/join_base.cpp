#include "weir/detail/runtime/join_base.h"

#include <utility>

namespace weir::detail {

JoinBase::JoinBase(const Placement& placement)
    : Operator(placement), held_memory_(task().budget, "join input"), table_memory_(task().budget, "join table") {}

void JoinBase::push(int port, Batch& batch) {
  if (built_) return probe(port, batch);
  const std::size_t bytes = sides_[port].held.emplace_back(batch.take())->bytes();
  sides_[port].bytes += bytes;
  held_memory_.resize(held_memory_.bytes() + bytes);
  build_if_known();
}

void JoinBase::end_port(int port) {
  sides_[port].ended = true;
  if (!built_) build_if_known();
}

void JoinBase::finish() {
  release();
  table_memory_.resize(0);
}

void JoinBase::build_if_known() {
  for (const int port : {0, 1}) {
    const int other = 1 - port;
    if (!sides_[port].ended || sides_[port].bytes > sides_[other].bytes) continue;
    built_ = true;
    while (const BatchPtr batch = next_held(port)) table_memory_.resize(build(port, *batch));
    while (const BatchPtr batch = next_held(other)) probe(other, *batch);
    return;
  }
}

BatchPtr JoinBase::next_held(int port) {
  std::deque<BatchPtr>& held = sides_[port].held;
  if (held.empty()) return nullptr;
  BatchPtr batch = std::move(held.front());
  held.pop_front();
  held_memory_.resize(held_memory_.bytes() - batch->bytes());
  return batch;
}

}  // namespace weir::detail
