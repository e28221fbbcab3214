#include "runtime/embedded/nudger.h"

#include "weir/clock.h"

namespace weir::detail {

Nudger::Watch::Watch(Nudger& nudger, std::atomic<bool>& attention) : nudger_(nudger), attention_(attention) {
  const std::scoped_lock lock(nudger_.mutex_);
  entry_ = nudger_.watches_.insert(nudger_.watches_.end(), this);
}

Nudger::Watch::~Watch() {
  const std::scoped_lock lock(nudger_.mutex_);
  nudger_.watches_.erase(entry_);
}

void Nudger::Watch::set_busy(bool busy) {
  busy_ = busy;
  if (busy) nudger_.wake();
}

Nudger::Nudger(Clock& clock) : thread_([this, &clock](const std::stop_token& stop) { run(clock, stop); }) {}

Nudger::~Nudger() {
  thread_.request_stop();
  wake();
}

void Nudger::run(Clock& clock, const std::stop_token& stop) {
  constexpr std::chrono::milliseconds interval{5};
  while (!stop.stop_requested()) {
    awake_.wait(false);
    clock.sleep_for(interval, stop);

    // Cleared before looking, so that a task which turns busy now is either seen below or wakes us itself.
    awake_ = false;
    const std::scoped_lock lock(mutex_);
    for (Watch* watch : watches_) {
      if (watch->busy_) watch->attention_ = awake_ = true;
    }
  }
}

void Nudger::wake() {
  if (!awake_ && !awake_.exchange(true)) awake_.notify_one();
}

}  // namespace weir::detail
