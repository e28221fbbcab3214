#include "weir/detail/runtime/timed_operator.h"

#include "base/errors.h"
#include "weir/detail/runtime/meter.h"

namespace weir::detail {

void TimedOperator::progress(Progress progress) {
  catch_up();
  held_ = progress;
  if (drive_ == Drive::watermarks) move_time(progress.watermark);
  set_watermark(std::max(watermark(), progress.watermark));
  resume();
}

Time TimedOperator::tick(Time now) {
  if (behind_) {
    outlet().resume_later();
  } else {
    now_ = now;
    if (drive_ == Drive::clock) move_time(now - 1);
    resume();
  }
  const Time window_end = drive_ == Drive::clock ? later_by(keys().next_wake(TimeDomain::event), 1) : latest;
  return std::min(keys().next_wake(TimeDomain::processing), window_end);
}

void TimedOperator::resume() {
  behind_ = behind_ && fire_round(TimeDomain::event, time_);
  if (!behind_ && held_) outlet().advance(*std::exchange(held_, std::nullopt));
  if (behind_ || fire_round(TimeDomain::processing, now_)) outlet().resume_later();
}

void TimedOperator::catch_up() {
  const Time now = task().now();
  if (drive_ == Drive::clock) move_time(now - 1);
  while (behind_) resume();
}

void TimedOperator::follow_clock() {
  catch_up();
  now_ = task().recently;
  resume();
}

/// A timer that a record sets in the past waits for time to move again.
void TimedOperator::move_time(Time time) {
  behind_ |= time > time_;
  time_ = std::max(time_, time);
}

bool TimedOperator::fire_round(TimeDomain domain, Time limit) {
  AnyKeyedState& state = keys();
  const std::size_t round = state.is_spilled() ? std::min<std::size_t>(state.recall_limit(), 4096) : 4096;
  std::size_t fired = 0;
  for (; fired < round; ++fired) {
    const std::optional<TimerQueue::Item> item = state.pop_wake(domain, limit, *this);
    if (!item) break;
    wake(*item, domain);
  }
  if (fired > 0) settle();
  return fired == round;
}

void TimedOperator::reach(Time time) {
  if (drive_ == Drive::clock) return;
  move_time(time);
  catch_up();
}

void TimedOperator::run_out() {
  catch_up();
  time_ = latest;
  set_watermark(latest);
  while (fire_round(TimeDomain::event, latest)) continue;
  closing_ = true;
  while (fire_round(TimeDomain::processing, latest)) continue;
  while (fire_round(TimeDomain::event, latest)) continue;
}

void TimedOperator::end_keys() {
  run_out();
  keys().clear();
  time_ = earliest;
  set_watermark(earliest);
  closing_ = false;
}

void TimedOperator::finish() {
  run_out();
  close();
}

std::vector<StateSpec> TimedOperator::states_with(StateSpec keyed) {
  return {std::move(keyed), {StateKind::time, schema_of<Time>}};
}

void TimedOperator::snapshot(const Barrier& barrier) {
  keys().snapshot(barrier.scope);
  journal()->keep(StateKind::time, {{encode(time_)}});
}

/// Time goes on from the furthest that any subtask had come, so that nothing fires twice. If it had run out, nothing is
/// left that could.
void TimedOperator::restore() {
  for (const StatePiece& piece : journal()->all(StateKind::time)) {
    if (const auto time = decode<Time>(piece.bytes); time != latest) move_time(time);
  }
  if (drive_ == Drive::watermarks) set_watermark(time_);
  keys().restore();
}

void TimedOperator::note_late(Time timestamp, bool has_side_output) {
  meter()->late.add(1);
  if (has_side_output || late_ == Late::drop) return;
  fail("a record of ", to_string(from_millis(timestamp)), " is late, since the watermark is at ",
       to_string(from_millis(time_)), "; allow more delay or lateness, or drop late records");
}

}  // namespace weir::detail
