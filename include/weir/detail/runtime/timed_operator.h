#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "weir/detail/runtime/output_buffer.h"
#include "weir/detail/state/any_keyed_state.h"

namespace weir::detail {

/// What moves an operator's event time.
enum class Drive { watermarks, clock };

/// The untyped half of a keyed operator that acts when time passes. It wakes entries in order of time, a bounded round
/// at a go, and passes a watermark on when all that it made due has fired.
class TimedOperator : public Operator, public KeyByKey, protected TimerQueue::Reader {
 public:
  TimedOperator(const Placement& placement, Drive drive) : Operator(placement), drive_(drive), late_(placement.late) {}

  void progress(Progress progress) final;
  Time tick(Time now) final;
  void resume() final;
  void finish() final;

  void snapshot(const Barrier& barrier) override;
  void restore() override;

  /// `keyed` and what it adds to that.
  static std::vector<StateSpec> states_with(StateSpec keyed);

  bool has_room() final { return false; }
  void reach(Time time) override;
  void end_keys() final;

 protected:
  /// Call it before taking records: fires all that time has made due.
  void catch_up();

  /// Call it between records, so that a slow function does not hold up processing time.
  void keep_up() {
    if (task().recently != now_) [[unlikely]] {
      follow_clock();
    }
  }

  /// Event time: everything up to here has fired.
  Time time() const { return time_; }

  /// Counts a late record, and throws if it has nowhere to go and may not be dropped.
  void note_late(Time timestamp, bool has_side_output);

  /// At the end of the input, the processing-time timers that are pending fire, but not those that they set.
  bool is_closing() const { return closing_; }

  virtual AnyKeyedState& keys() = 0;

  virtual void wake(TimerQueue::Item item, TimeDomain domain) = 0;

  /// Ends a round: sends what was emitted, and charges the budget.
  virtual void settle() = 0;
  virtual void close() = 0;

 private:
  /// Returns whether more may be due.
  bool fire_round(TimeDomain domain, Time limit);
  void move_time(Time time);
  void follow_clock();
  void run_out();

  Drive drive_;
  Late late_;
  Time time_ = earliest;
  Time now_ = earliest;
  bool behind_ = false;
  bool closing_ = false;
  std::optional<Progress> held_;
};

}  // namespace weir::detail
