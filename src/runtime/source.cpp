#include "weir/detail/runtime/source.h"

#include <algorithm>
#include <utility>

#include "weir/clock.h"
#include "weir/detail/runtime/watermarks.h"

namespace weir::detail {

namespace {

constexpr int most_restraint = 10;

}  // namespace

Source::Source(const Placement& placement, bool in_turns)
    : Operator(placement),
      in_turns_(in_turns),
      is_checkpointed_(journal() && journal()->is_periodic()),
      restraint_(is_checkpointed_ ? most_restraint : 0) {}

Source::~Source() = default;

Poll Source::poll() {
  if (!std::exchange(started_, true)) {
    const int splits = start();
    for (Watermarks* listener : listeners_) listener->start(splits);
    for (int split = 0; const Time watermark : restored_watermarks_) {
      if (!listeners_.empty()) listeners_.front()->resume(split++, watermark);
    }
    for (int split = 0; split < splits; ++split) enqueue(split);
  }
  if (ready_.empty() && resting_.empty()) return {Poll::Status::done};
  // Asked to end, it must get as far as seeing that.
  if (!listeners_.empty() && listeners_.front()->must_wait() && !task().ending.stop_requested())
    return {Poll::Status::idle};

  while (!ready_.empty()) {
    current_ = std::get<2>(ready_.extract(ready_.begin()).value());
    for (Watermarks* listener : listeners_) listener->before_read();
    const Read outcome = is_checkpointed_ ? timed_read() : read(current_);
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

Read Source::timed_read() {
  using namespace std::chrono_literals;
  const auto started = task().clock.now();
  const Read outcome = read(current_);
  const auto taken = task().clock.now() - started;
  if (outcome == Read::more) restraint_ = std::clamp(restraint_ + (taken > 100ms) - (taken < 25ms), 0, most_restraint);
  return outcome;
}

void Source::save_splits(std::vector<std::optional<std::string>> splits) {
  restored_watermarks_.resize(splits.size(), earliest);
  std::vector<StatePiece> pieces;
  for (int split = 0; split < std::ssize(splits); ++split) {
    const Time watermark =
        started_ && !listeners_.empty() ? listeners_.front()->of(split) : restored_watermarks_[split];
    // That of a split which was told to end is no promise about its records.
    if (splits[split]) pieces.push_back({*std::move(splits[split]), watermark == latest ? earliest : watermark});
  }
  journal()->keep(StateKind::splits, std::move(pieces));
}

std::vector<std::string> Source::restore_splits() {
  std::vector<std::string> splits;
  for (StatePiece& piece : journal()->share(StateKind::splits)) {
    splits.push_back(std::move(piece.bytes));
    restored_watermarks_.push_back(piece.time);
  }
  return splits;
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
