#include "weir/detail/runtime/source.h"

#include <algorithm>
#include <utility>

#include "weir/clock.h"
#include "weir/detail/runtime/watermarks.h"

namespace weir::detail {

Source::Source(const Placement& placement, bool in_turns) : Operator(placement), in_turns_(in_turns) {}
Source::~Source() = default;

Poll Source::poll() {
  if (!std::exchange(started_, true)) {
    const int splits = start();
    for (Watermarks* listener : listeners_) listener->start(splits);
    for (int split = 0; split < splits; ++split) enqueue(split);
  }
  if (ready_.empty() && resting_.empty()) return {Poll::Status::done};
  // Asked to end, it must get as far as seeing that.
  if (!listeners_.empty() && listeners_.front()->must_wait() && !task().ending.stop_requested())
    return {Poll::Status::idle};

  while (!ready_.empty()) {
    current_ = std::get<2>(ready_.extract(ready_.begin()).value());
    for (Watermarks* listener : listeners_) listener->before_read();
    const Read outcome = read(current_);
    for (Watermarks* listener : listeners_) listener->after_read(current_, outcome);
    if (outcome == Read::more) {
      // One that may never end, and that does not move time, must not starve the others.
      const bool yields = in_turns_ && !listeners_.empty() && !listeners_.front()->wants_more_of_current();
      enqueue(current_, yields && !ready_.empty() ? std::get<0>(*ready_.begin()) : earliest);
    }
    if (outcome != Read::empty) return {Poll::Status::more};
    resting_.push_back(current_);
    any_empty_ = true;
  }
  enqueue_resting();
  if (!task().batch) return {Poll::Status::idle, wake_fd_};
  task().clock.sleep_for(pause_.value_or(Duration(0)), task().info.stop);
  return {Poll::Status::more};
}

Time Source::tick(Time now) {
  enqueue_resting();
  return pause_ && any_empty_ ? later_by(now, pause_->count()) : latest;
}

bool Source::is_awaited(int split) const { return !listeners_.empty() && listeners_.front()->of(split) == earliest; }

void Source::enqueue(int split, Time not_before) {
  ready_.emplace(listeners_.empty() ? earliest : std::max(listeners_.front()->of(split), not_before),
                 in_turns_ ? ++turn_ : 0, split);
}

void Source::enqueue_resting() {
  for (const int split : resting_) enqueue(split);
  resting_.clear();
}

}  // namespace weir::detail
