#include "weir/detail/runtime/watermarks.h"

#include <algorithm>
#include <deque>

#include "runtime/time/progress_merger.h"
#include "weir/clock.h"
#include "weir/detail/runtime/meter.h"

namespace weir::detail {
namespace {

using Instant = std::chrono::steady_clock::time_point;

/// The watermark of a fixed number of records ago. Keeping the others level with that bounds the state that a lead
/// builds up, whatever the scale of the timestamps.
class Wake {
 public:
  explicit Wake(std::size_t length) : length_(length) {}

  void add(std::size_t records, Time watermark) {
    records_ += records;
    if (marks_.empty() || records_ - marks_.back().first >= length_ / 16) marks_.emplace_back(records_, watermark);
    while (marks_.size() > 1 && marks_.front().first + length_ <= records_) {
      end_ = marks_.front().second;
      marks_.pop_front();
    }
  }

  Time end() const { return end_; }

 private:
  std::size_t length_;
  std::size_t records_ = 0;
  std::deque<std::pair<std::size_t, Time>> marks_;
  Time end_ = earliest;
};

}  // namespace

/// How long a split has given no record. Only its reads add to this, so time spent blocked or paused never counts.
struct Silence {
  std::optional<Instant> empty_since;

  /// The time of reads whose records were all dropped on the way.
  Instant::duration fruitless{};
};

struct Watermarks::State {
  Operator& owner;
  Source* source;
  EventTimeOptions options;
  Wake wake;
  ProgressMerger splits{1};

  std::vector<Silence> silences{1};
  bool heard = false;  // during the read at hand
  std::optional<Instant> read_started{};
  Instant next_idle = Instant::max();

  Progress published{};
  std::optional<int> named{};
  std::size_t unpublished_records = 0;
  std::optional<std::pair<Pace::Position, Pace::Position>> cleared{};

  int current() const { return source ? source->current() : 0; }
};

Watermarks::Watermarks(Operator& owner, Source* source, const EventTimeOptions& options) {
  const TaskContext& task = owner.task();

  const std::size_t lead = std::clamp((1 << 20) / task.info.parallelism, 16 << 10, 128 << 10);
  state_ = std::make_unique<State>(owner, source, options, Wake(lead));
  if (source && !task.batch) source->listen(*this);
}

Watermarks::~Watermarks() = default;

void Watermarks::start(int splits) {
  state_->splits = ProgressMerger(splits);
  state_->silences.resize(splits);
}

void Watermarks::resume(int split, Time watermark) { state_->splits.update(split, {watermark}); }

void Watermarks::announce(std::size_t records) {
  // Each watermark makes the task send its batches, however small they are.
  constexpr std::size_t records_per_watermark = 16 << 10;
  State& state = *state_;
  if (state.owner.task().batch) return;
  const int split = state.current();
  state.silences[split] = {};
  state.heard = true;
  state.splits.update(split, {of(split)});
  if (state.published.idle || state.unpublished_records >= records_per_watermark) publish();
  state.unpublished_records += records;
  state.wake.add(records, state.splits.merged().watermark);
}

void Watermarks::raise(Time watermark) {
  if (!state_->owner.task().batch) state_->splits.update(state_->current(), {watermark});
}

void Watermarks::publish() {
  State& state = *state_;
  Meter& meter = *state.owner.meter();
  if (const std::optional<int> slowest = state.splits.slowest(); state.source && slowest != state.named) {
    state.named = slowest;
    const std::scoped_lock lock(meter.mutex);
    meter.slowest_split = slowest ? state.source->name_of(*slowest) : "";
  }
  state.unpublished_records = 0;
  const Progress before = std::exchange(state.published, state.splits.merged());
  if (before.watermark != earliest && state.published.watermark != latest)
    meter.largest_jump = std::max(meter.largest_jump.load(), earlier_by(state.published.watermark, before.watermark));
  state.owner.outlet().advance(state.published);
}

Time Watermarks::horizon() const {
  const std::optional<Duration> ahead = state_->options.max_ahead;
  return ahead ? later_by(state_->owner.task().now(), ahead->count()) : latest;
}

Time Watermarks::tick(Time now) {
  if (!state_->source && state_->owner.task().starved) after_read(0, Read::empty);
  publish();
  // The reads that the wake-up leads to will say when the next is needed.
  const Instant due = std::exchange(state_->next_idle, Instant::max());
  if (due == Instant::max()) return latest;
  return now + std::chrono::ceil<Duration>(due - state_->owner.task().clock.now()).count();
}

void Watermarks::before_read() {
  state_->heard = false;
  if (state_->options.idle_after) state_->read_started = state_->owner.task().clock.now();
}

bool Watermarks::wants_more_of_current() const { return state_->options.align && state_->heard; }

void Watermarks::after_read(int split, Read outcome) {
  State& state = *state_;
  if (outcome == Read::done) {
    state.splits.update(split, {latest});
    // Time stops here downstream, if the other inputs there are idle.
    if (state.splits.merged().watermark == latest && state.published.watermark != latest)
      state.owner.outlet().advance({state.splits.furthest()});
  }
  if (outcome == Read::done || (outcome == Read::more && state.heard)) return;
  const Instant now = state.owner.task().clock.now();
  Silence& silence = state.silences[split];
  if (outcome == Read::empty) {
    silence.empty_since = silence.empty_since.value_or(now);
  } else if (state.read_started) {
    silence.fruitless += now - *state.read_started;
  }
  if (!state.options.idle_after) return;
  const auto silent = silence.empty_since ? now - *silence.empty_since : silence.fruitless;
  const Duration left = *state.options.idle_after - std::chrono::floor<Duration>(silent);
  if (left > Duration(0)) {
    state.next_idle = std::min(state.next_idle, now + std::min<Duration>(left, std::chrono::hours(1)));
  } else {
    state.splits.update(split, {of(split), true});
  }
}

Time Watermarks::of(int split) const { return state_->splits.of(split).watermark; }

bool Watermarks::must_wait() {
  State& state = *state_;
  Pace* pace = state.owner.task().pace;
  if (!pace || !state.options.align) return false;
  const std::optional<int> slowest = state.splits.slowest();
  const Time reached = slowest ? state.splits.merged().watermark : latest;
  const Pace::Position own{slowest && state.silences[*slowest].empty_since ? latest : reached, reached};
  const std::optional<Duration> drift = state.options.max_drift;
  const Pace::Position needed{state.wake.end(), drift && slowest ? earlier_by(reached, drift->count()) : earliest};
  if (state.cleared == std::pair(own, needed)) return false;
  const bool wait = pace->must_wait(own, needed);
  state.cleared = wait ? std::nullopt : std::optional(std::pair(own, needed));
  return wait;
}

}  // namespace weir::detail
