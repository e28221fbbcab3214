#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "weir/error.h"
#include "weir/time.h"

namespace weir {

/// When a window fires, against the watermark's passing its end.
enum class Firing { early, on_time, late };

/// From `start` up to but not including `end`. A count or global window covers all time.
struct Window {
  Timestamp start;
  Timestamp end;
  Firing firing;
};

namespace detail {

/// What a window measures.
enum class Measure { event_time, processing_time, count, nothing };

/// From `start` to `last`, both included, so that a window at the end of time has a bound.
struct Span {
  Time start;
  Time last;
};

class WindowKind {
 public:
  explicit WindowKind(Measure measure = Measure::event_time) : measure(measure) {}

  /// The same windows by the clock. No record is late for them, and the last fire when the input ends.
  auto in_processing_time(this auto self) {
    if (self.measure != Measure::event_time) throw Error("only windows of time can be in processing time");
    self.measure = Measure::processing_time;
    return self;
  }

  /// For each kind's `layout()`, which spells what the windows in a checkpoint depend on.
  std::string spell_measure() const;

  Measure measure;
};

/// Windows of one size that start at even steps. Their edges cut time into slices, of which each is made.
class Grid : public WindowKind {
 public:
  Grid(Time size, Time slide, Time offset, Measure measure);

  std::string layout() const;
  Time size() const { return size_; }
  Time slide() const { return slide_; }

  /// Whether any window holds the time, which fails only where they slide by more than their size.
  bool covers(Time time) const { return size_ >= slide_ || since_start(time) < size_; }

  /// The start of the slice that holds the time.
  Time slice_of(Time time) const {
    const Time since = since_start(time);
    return earlier_by(time, since >= cut_ ? since - cut_ : since);
  }

  /// Roughly, and with a half added.
  double slices_between(Time from, Time to) const {
    return (static_cast<double>(to) - static_cast<double>(from)) * slices_per_unit_ + 0.5;
  }

  // A window goes by its last instant.
  WideTime start_of(WideTime last) const { return last - size_ + 1; }
  WideTime latest_holding(Time time) const { return WideTime{time} - since_start(time) + size_ - 1; }
  WideTime first_reaching(Time time) const { return WideTime{time} + wrap(last_phase_ - phase(time)); }
  Span span_of(WideTime last) const { return {saturate(start_of(last)), saturate(last)}; }

  /// The latest first.
  void for_each_window(const auto&, Time time, auto use) const {
    for (WideTime last = latest_holding(time); last >= time; last -= slide_) use(span_of(last));
  }

 private:
  Time wrap(Time phase) const { return phase < 0 ? phase + slide_ : phase; }
  Time phase(Time time) const { return wrap(time % slide_); }
  Time since_start(Time time) const { return wrap(phase(time) - start_phase_); }

  Time size_;
  Time slide_;
  Time start_phase_ = 0;
  Time last_phase_ = 0;
  Time cut_ = 0;  // where in each slide a window ends
  double slices_per_unit_ = 0;
};

[[noreturn]] void refuse_gap(Duration gap);

struct FixedGap {
  Duration gap;
  Duration operator()(const auto&) const { return gap; }
};

template <class Gap>
class Sessions : public WindowKind {
 public:
  explicit Sessions(Gap gap) : gap_(std::move(gap)) {}

  std::string layout() const { return "session " + spell_measure(); }

  void for_each_window(const auto& record, Time time, auto use) {
    const Duration gap = std::invoke(gap_, record);
    if (gap <= Duration(0)) refuse_gap(gap);
    use(Span{time, later_by(time, gap.count() - 1)});
  }

 private:
  Gap gap_;
};

struct Global : WindowKind {
  Global() : WindowKind(Measure::nothing) {}
  std::string layout() const { return spell_measure(); }
  static void for_each_window(const auto&, Time, auto use) { use(Span{earliest, latest}); }
};

}  // namespace detail

/// A week starts on Monday.
enum class CalendarUnit { day, week, month, quarter, year };

namespace detail {

class Calendar : public WindowKind {
 public:
  Calendar(CalendarUnit unit, std::string_view zone);

  std::string layout() const;

  void for_each_window(const auto&, Time time, auto use) {
    if (time < recent_.start || time > recent_.last) recent_ = window_of(time);
    use(recent_);
  }

 private:
  Span window_of(Time time) const;

  CalendarUnit unit_;
  const std::chrono::time_zone* zone_ = nullptr;
  Span recent_{latest, earliest};
};

}  // namespace detail

/// Windows start `offset` after each multiple of the slide since 1970.
detail::Grid tumbling(Duration size, Duration offset = {});
detail::Grid sliding(Duration size, Duration slide, Duration offset = {});

/// A record's window lasts for the gap, and windows that overlap or touch become one.
detail::Sessions<detail::FixedGap> sessions(Duration gap);

/// `gap_of` is a member pointer, or a function from a record to its gap.
template <class GapOf>
  requires(!std::convertible_to<GapOf, Duration>)
detail::Sessions<GapOf> sessions(GapOf gap_of) {
  return detail::Sessions(std::move(gap_of));
}

/// From one local midnight to another in a zone of the IANA database, such as "Europe/Berlin".
inline detail::Calendar calendar(CalendarUnit unit, std::string_view zone) { return {unit, zone}; }

/// After every `slide` records of a key, its last `size`. What is left at the end of the input never fires.
detail::Grid counting(std::int64_t size, std::int64_t slide);
inline detail::Grid counting(std::int64_t size) { return counting(size, size); }

/// One window for each key, which fires at the end of the input unless it has a trigger.
inline detail::Global global_window() { return {}; }

}  // namespace weir
