#pragma once

#include <chrono>
#include <cstdint>
#include <limits>
#include <optional>

namespace weir {

using Duration = std::chrono::milliseconds;
using Timestamp = std::chrono::sys_time<Duration>;

/// Milliseconds since 1970.
constexpr Timestamp from_millis(std::int64_t millis) { return Timestamp(Duration(millis)); }
constexpr std::int64_t to_millis(Timestamp time) { return time.time_since_epoch().count(); }

/// Event time follows the watermark, and processing time the clock.
enum class TimeDomain { event, processing };

/// What a window or a join does with a record that comes after the watermark has passed it by, unless it has `late_to`.
/// Where streams meet, the one that is listed last holds.
enum class Late {
  /// Drops and counts it.
  drop,

  /// Every window and join downstream must have `late_to`, and a reader for that side output.
  side_output,
  fail,
};

struct EventTimeOptions {
  /// A split that has had nothing to read for this long stops holding time back, until its next record.
  std::optional<Duration> idle_after{};

  /// A record dated further than this past the clock does not move the watermark.
  std::optional<Duration> max_ahead{};

  /// Whether a source pauses once it is far ahead of another that still has a backlog.
  bool align = true;

  /// If set, it also pauses once it is this far ahead of any that is not idle.
  std::optional<Duration> max_drift{};
};

namespace detail {

/// A `Timestamp` as a number.
using Time = std::int64_t;

/// Also the timestamp of a record that has none.
inline constexpr Time earliest = std::numeric_limits<Time>::min();
inline constexpr Time latest = std::numeric_limits<Time>::max();

/// Holds any sum of a few times.
using WideTime = __int128_t;

constexpr Time saturate(WideTime time) {
  return time < earliest ? earliest : time > latest ? latest : static_cast<Time>(time);
}
constexpr Time later_by(Time time, Time span) { return saturate(WideTime{time} + span); }
constexpr Time earlier_by(Time time, Time span) { return saturate(WideTime{time} - span); }

/// How far an input has come. It is active, idle, or finished, which is a watermark of `latest`.
struct Progress {
  /// No record that is on time is at or before this.
  Time watermark = earliest;
  bool idle = false;

  bool operator==(const Progress&) const = default;
};

}  // namespace detail
}  // namespace weir
