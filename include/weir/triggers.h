#pragma once

#include <cstdint>

#include "weir/timers.h"
#include "weir/windows.h"

/// A trigger says when a window fires, in place of the watermark. It is a plain struct of which each window has a copy,
/// so its fields are its state. It has any of these, and does nothing where it has none:
///
///     weir::Verdict on_record(const T& record, weir::TriggerContext& context);
///     weir::Verdict on_timer(weir::Timer timer, weir::TriggerContext& context);
///     weir::Verdict on_end(weir::TriggerContext& context);  // time has passed the window's end
///
/// For sessions it also needs `void merge(const Trigger& other)`. Their timers are put together.
namespace weir {

/// Purging forgets a window's records. One that has none does not fire.
enum class Verdict { wait, fire, purge, fire_and_purge };

class TriggerContext : public Timers {
 public:
  TriggerContext(detail::TimerSets& timers, Window window, Timestamp timestamp, Timestamp watermark, Timestamp now)
      : Timers(timers), window(window), timestamp(timestamp), watermark(watermark), now(now) {}

  const Window window;

  /// Of the record or timer at hand.
  const Timestamp timestamp;
  const Timestamp watermark;
  const Timestamp now;

  /// Whether time has passed the window's end, so that a record is within the allowed lateness.
  bool has_ended() const { return window.firing != Firing::early; }
};

namespace detail {

template <class Trigger, class T>
concept HearsRecords =
    requires(Trigger trigger, const T& record, TriggerContext context) { Verdict{trigger.on_record(record, context)}; };
template <class Trigger>
concept HearsTimers =
    requires(Trigger trigger, Timer timer, TriggerContext context) { Verdict{trigger.on_timer(timer, context)}; };
template <class Trigger>
concept HearsEnd = requires(Trigger trigger, TriggerContext context) { Verdict{trigger.on_end(context)}; };

/// A member with the right name and the wrong parameters would never be called.
template <class Trigger, class T>
concept IsTrigger = (HearsRecords<Trigger, T> || HearsEnd<Trigger>) &&
                    (HearsRecords<Trigger, T> || !requires { &Trigger::on_record; }) &&
                    (HearsTimers<Trigger> || !requires { &Trigger::on_timer; }) &&
                    (HearsEnd<Trigger> || !requires { &Trigger::on_end; });

}  // namespace detail

/// Fires as usual, and before that after every so many records.
struct EarlyByCount {
  std::int64_t every;
  std::int64_t seen = 0;

  Verdict on_record(const auto&, TriggerContext& context) {
    if (!context.has_ended() && ++seen < every) return Verdict::wait;
    seen = 0;
    return Verdict::fire;
  }
  static Verdict on_end(TriggerContext&) { return Verdict::fire; }
  void merge(const EarlyByCount& other) { seen += other.seen; }
};

/// Fires as usual, and before that this long after each record that no firing has shown yet.
struct EarlyByTime {
  Duration after;
  TimeDomain domain = TimeDomain::processing;
  bool pending = false;

  Verdict on_record(const auto&, TriggerContext& context) {
    if (context.has_ended()) return Verdict::fire;
    const Timestamp from = domain == TimeDomain::event ? context.timestamp : context.now;
    if (!std::exchange(pending, true))
      context.set_timer(from_millis(detail::later_by(to_millis(from), after.count())), domain);
    return Verdict::wait;
  }
  Verdict on_timer(Timer, TriggerContext& context) {
    return std::exchange(pending, false) && !context.has_ended() ? Verdict::fire : Verdict::wait;
  }
  static Verdict on_end(TriggerContext&) { return Verdict::fire; }
  void merge(const EarlyByTime& other) { pending |= other.pending; }
};

}  // namespace weir
