#include "base/errors.h"
#include "weir/clock.h"
#include "weir/detail/operators/async_map.h"

namespace weir::detail {

void check(const AsyncOptions& options) {
  if (options.capacity < 1) fail("the capacity of async_map must be at least 1, not ", options.capacity);
  if (options.timeout <= Duration(0)) fail("the time-out of async_map must be positive");
}

void AsyncOperator::begin(std::shared_ptr<Lookup> lookup, Time time) {
  if (lookups_ == options_.capacity) wait_until_below(options_.capacity);
  pending_.push_back({std::move(lookup), time, task().clock.now()});
  ++lookups_;
}

void AsyncOperator::progress(Progress progress) {
  pending_.push_back({.progress = progress});
  collect();
}

Time AsyncOperator::tick(Time now) {
  collect();
  // Whatever is first is a look-up, and the oldest.
  return pending_.empty() ? latest : later_by(now, std::max<Time>(time_left(pending_.front()).count(), 1));
}

void AsyncOperator::finish() { wait_until_below(1); }

/// The watermarks that wait among them are not kept: later ones say as much.
void AsyncOperator::snapshot(const Barrier&) {
  std::vector<StatePiece> records;
  for (const Pending& pending : pending_) {
    if (pending.lookup) records.push_back({encode_record(*pending.lookup), pending.time});
  }
  journal()->keep(StateKind::lookups, std::move(records));
}

void AsyncOperator::collect() {
  for (auto next = pending_.begin(); next != pending_.end();) {
    Lookup* lookup = next->lookup.get();
    if (!lookup) {
      if (next != pending_.begin()) break;
      drain();
      Operator::progress(next->progress);
    } else if (lookup->answered) {
      if (lookup->failure) std::rethrow_exception(lookup->failure);
      emit(*lookup, next->time);
    } else if (next == pending_.begin() && time_left(*next) <= Duration(0) && lookup->claim()) {
      time_out(*lookup, next->time);
    } else {
      if (options_.ordered) break;
      ++next;
      continue;
    }
    lookups_ -= lookup != nullptr;
    next = pending_.erase(next);
  }
  drain();
}

Duration AsyncOperator::time_left(const Pending& pending) const {
  return options_.timeout - std::chrono::floor<Duration>(task().clock.now() - pending.started);
}

void AsyncOperator::wait_until_below(int count) {
  for (collect(); lookups_ >= count; collect()) {
    outlet().attend();
    task().bell->wait(time_left(pending_.front()));
  }
  // The ring that ended a wait may have been for another.
  task().bell->ring();
}

void AsyncOperator::refuse_timeout() const { fail("a look-up had no reply within ", options_.timeout.count(), " ms"); }

}  // namespace weir::detail
