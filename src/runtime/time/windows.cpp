#include "weir/windows.h"

#include <array>
#include <utility>
#include "base/errors.h"
#include "weir/codec.h"

namespace weir {
namespace detail {

Grid::Grid(Time size, Time slide, Time offset, Measure measure) : WindowKind(measure), size_(size), slide_(slide) {
  if (size <= 0) fail("a window's size must be positive, not ", size);
  if (slide <= 0) fail("a window's slide must be positive, not ", slide);
  if (offset <= -slide || offset >= slide)
    fail("a window's offset must be less than its step of ", slide, " ms either way, not ", offset, " ms");
  constexpr Time most_overlap = 10'000'000;
  if (size / slide > most_overlap)
    fail("a record would be in ", size / slide, " windows, but the limit is ", most_overlap, "; lengthen the slide");
  start_phase_ = phase(offset);
  last_phase_ = static_cast<Time>((WideTime{start_phase_} + size - 1) % slide);
  cut_ = size % slide;
  slices_per_unit_ = (size > slide && cut_ > 0 ? 2 : 1) / static_cast<double>(slide);
}

std::string WindowKind::spell_measure() const {
  if (measure == Measure::event_time) return "windows in event time";
  if (measure == Measure::processing_time) return "windows in processing time";
  return measure == Measure::count ? "windows by count" : "a global window";
}

std::string Grid::layout() const {
  return concat(spell_measure(), " of size ", size_, ", slide ", slide_, " and offset ", start_phase_);
}

std::string Calendar::layout() const {
  constexpr std::array units{"day", "week", "month", "quarter", "year"};
  return concat(spell_measure(), " of a ", units[std::to_underlying(unit_)], " in ", zone_->name());
}

void refuse_gap(Duration gap) { fail("a session's gap must be positive, not ", gap.count(), " ms"); }

Calendar::Calendar(CalendarUnit unit, std::string_view zone) : unit_(unit) {
  try {
    zone_ = std::chrono::locate_zone(zone);
  } catch (const std::runtime_error&) {
    fail("there is no time zone named ", zone, "; give one such as Europe/Berlin or UTC");
  }
}

Span Calendar::window_of(Time time) const {
  using namespace std::chrono;
  const Timestamp instant = from_millis(time);
  if (instant < sys_days(year(1) / 1 / 1) || instant >= sys_days(year(10'000) / 1 / 1))
    fail("calendar windows cover the years 1 to 9999, but a record is at ", time, " ms");

  const auto bounds_of = [this](local_days day) -> std::pair<local_days, local_days> {
    if (unit_ == CalendarUnit::day) return {day, day + days(1)};
    if (const local_days monday = day - (weekday(day) - Monday); unit_ == CalendarUnit::week)
      return {monday, monday + weeks(1)};
    const months length(unit_ == CalendarUnit::month ? 1 : unit_ == CalendarUnit::quarter ? 3 : 12);
    const year_month_day date(day);
    const year_month first = date.year() / January + (date.month() - January) / length * length;
    return {local_days(first / 1), local_days((first + length) / 1)};
  };
  // A midnight that is skipped stands for the change itself.
  const auto start_of = [this](local_days day) { return to_millis(zone_->to_sys(day, choose::earliest)); };

  auto bounds = bounds_of(floor<days>(zone_->to_local(instant)));
  // Clocks that go back across midnight return to a day that has ended.
  if (time >= start_of(bounds.second)) bounds = bounds_of(bounds.second);
  return {start_of(bounds.first), start_of(bounds.second) - 1};
}

}  // namespace detail

detail::Grid tumbling(Duration size, Duration offset) { return sliding(size, size, offset); }

detail::Grid sliding(Duration size, Duration slide, Duration offset) {
  return {size.count(), slide.count(), offset.count(), detail::Measure::event_time};
}

detail::Sessions<detail::FixedGap> sessions(Duration gap) {
  if (gap <= Duration(0)) detail::refuse_gap(gap);
  return detail::Sessions(detail::FixedGap{gap});
}

/// A record's number among its key's is its time, and windows end at multiples of the slide.
detail::Grid counting(std::int64_t size, std::int64_t slide) {
  return {size, slide, size > 0 && slide > 0 ? -(size % slide) : 0, detail::Measure::count};
}

}  // namespace weir
