#include "runtime/embedded/nudger.h"

#include "weir/clock.h"

namespace weir::detail {

void Nudger::Watch::set_busy(bool busy) {
  busy_ = busy;
  if (busy) nudger_.wake();
}

void Nudger::run(Clock& clock) {
  constexpr std::chrono::milliseconds interval{5};
  while (!stop_.stop_requested()) {
    awake_.wait(false);
    clock.sleep_for(interval, stop_.get_token());
    // Cleared before looking, so that a task which turns busy now is either seen below or wakes us itself.
    awake_ = false;
    for (Watch& watch : watches_) {
      if (watch.busy_) watch.attention_ = awake_ = true;
    }
  }
}

void Nudger::stop() {
  stop_.request_stop();
  wake();
}

void Nudger::wake() {
  if (!awake_ && !awake_.exchange(true)) awake_.notify_one();
}

}  // namespace weir::detail
