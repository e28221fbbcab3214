#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "weir/detail/memory/pages.h"
#include "weir/detail/windows/contents.h"
#include "weir/detail/windows/gap_vector.h"
#include "weir/triggers.h"

namespace weir::detail {

template <class Trigger>
struct Triggering {
  Trigger trigger;
  TimerSets timers{};

  /// When the key's agenda has this window, in each time domain.
  std::array<Time, 2> listed{earliest, earliest};
};

/// A window's first timer. A session may have grown since.
struct Appointment {
  Time time;
  Span span;
};

/// Keeps a total for each window. `Trigger` is `Absent` for windows that fire by the watermark alone. See
/// `WindowOperator` for the host.
template <class In, class Contents, class Kind, class Trigger>
class Panes {
  using Total = Contents::Total;
  static constexpr bool by_watermark = std::same_as<Trigger, Absent>;
  static constexpr bool merging = is_instance<Kind, Sessions>;

  struct Pane {
    Span span;
    std::optional<Total> total;
    bool ended;
    std::conditional_t<by_watermark, Absent, Triggering<Trigger>> custom;
  };

  /// In order of their ends. Some at the front may have expired.
  struct Plain {
    GapVector<Pane> panes{};
  };

  struct WithAgendas {
    GapVector<Pane> panes{};
    std::array<std::vector<Appointment>, 2> agendas{};  // a heap for each time domain
  };

 public:
  using State = std::conditional_t<by_watermark, Plain, WithAgendas>;

  Panes(Contents& contents, Kind kind, Time lateness, Trigger trigger)
      : contents_(contents), kind_(std::move(kind)), lateness_(lateness), trigger_(std::move(trigger)) {}

  static void prefetch(const State& state) { prefetch_back(state.panes.items); }

  /// A window that has been purged, and whose trigger is as it started, is as good as none, unless it is a session.
  bool is_spent(State& state) const {
    if constexpr (by_watermark || merging) {
      return state.panes.items.empty();
    } else {
      return std::ranges::all_of(state.panes.all(), [this](const Pane& pane) {
        return !pane.total && equal(pane.custom.trigger, trigger_) &&
               std::ranges::all_of(pane.custom.timers, &TimerSet::empty);
      });
    }
  }

  /// Returns false, and leaves the record, if no window takes it.
  bool add(State& state, In& record, Time time, std::uint64_t number, auto& host) {
    bool taken = false;
    kind_.for_each_window(std::as_const(record), time, [&](Span span) {
      Pane* pane = pane_for(state.panes, span, host.watermark());
      if (!pane) return;
      taken = true;
      pane->ended = pane->span.last <= host.watermark();
      const Firing firing = pane->ended ? Firing::late : Firing::early;
      Verdict verdict = pane->ended && by_watermark ? Verdict::fire : Verdict::wait;
      if constexpr (HearsRecords<Trigger, In>) {
        TriggerContext context = context_of(*pane, firing, time, host);
        verdict = pane->custom.trigger.on_record(std::as_const(record), context);
      }
      std::conditional_t<std::same_as<Kind, Grid>, In, In&> own = record;
      pane->total ? contents_.add(*pane->total, own, number) : void(pane->total = contents_.create(own, number));
      obey(verdict, *pane, firing, host);
      arm(*pane, host);
      list_timers(state, *pane, host);
    });
    return taken;
  }

  void wake(State& state, Time time, TimeDomain domain, auto& host) {
    std::vector<Pane>& panes = state.panes.all();
    if constexpr (!by_watermark) fire_timers(state, time, domain, host);
    if (domain == TimeDomain::processing) return;

    auto next = std::ranges::partition_point(panes, [=](const Pane& pane) { return pane.span.last < time; });
    for (; next != panes.end() && next->span.last == time; ++next) {
      if (!std::exchange(next->ended, true)) end(state, *next, host);
    }
    // After a timer that was set in the past, some of those have ended already.
    next = std::ranges::partition_point(next, panes.end(), &Pane::ended);
    if (next != panes.end()) arm(*next, host);

    const auto live = std::ranges::partition_point(
        panes.begin(), next, [=, this](const Pane& pane) { return expiry_of(pane.span) <= time; });
    if (live != next) arm(*live, host);
    for (auto spent = live; spent != panes.begin() && spent[-1].total; --spent) spent[-1].total.reset();
    // Moving the rest up for each would take time by the square of their number.
    if (2 * (live - panes.begin()) >= std::ssize(panes)) panes.erase(panes.begin(), live);
  }

 private:
  using Place = std::vector<Pane>::iterator;

  static std::pair<Time, Time> order_of(Span span) { return {span.last, merging ? 0 : span.start}; }
  Time expiry_of(Span span) const { return later_by(span.last, lateness_); }

  static Place first_from(std::vector<Pane>& panes, Span span) {
    return std::ranges::partition_point(panes, [=](const Pane& pane) { return order_of(pane.span) < order_of(span); });
  }

  /// Null if the window has expired.
  Pane* pane_for(GapVector<Pane>& all, Span span, Time watermark) {
    if constexpr (merging) {
      const Time end = later_by(span.last, 1);
      std::vector<Pane>& panes = all.reveal([=](const Pane& pane) { return pane.span.start <= end; });
      const auto is_before = [&](const Pane& pane) {
        return later_by(pane.span.last, 1) < span.start || expiry_of(pane.span) <= watermark;
      };
      const auto place = std::ranges::partition_point(panes, is_before);
      if (place == panes.end() || place->span.start > end) return open(all, place, span, watermark);
      place->span = {std::min(place->span.start, span.start), std::max(place->span.last, span.last)};
      auto after = place + 1;
      for (; after != panes.end() && after->span.start <= end; ++after) absorb(*place, *after);
      if (after != place + 1) [[unlikely]] {
        panes.erase(place + 1, all.park_if_many(after));
      }
      return &*place;
    } else {
      std::vector<Pane>& panes = all.reveal([=](const Pane& pane) { return order_of(pane.span) <= order_of(span); });
      const auto place = first_from(panes, span);
      const bool exists = place != panes.end() && order_of(place->span) == order_of(span);
      return exists && expiry_of(span) > watermark ? &*place : open(all, place, span, watermark);
    }
  }

  Pane* open(GapVector<Pane>& panes, Place place, Span span, Time watermark) {
    return expiry_of(span) <= watermark ? nullptr : &panes.insert(place, Pane{span, {}, false, {trigger_}});
  }

  void absorb(Pane& pane, Pane& next) {
    pane.span.last = std::max(pane.span.last, next.span.last);
    if (next.total)
      pane.total ? contents_.merge(*pane.total, std::move(*next.total)) : void(pane.total = std::move(next.total));
    if constexpr (!by_watermark) {
      pane.custom.trigger.merge(next.custom.trigger);
      for (const int domain : {0, 1}) {
        for (const Time time : next.custom.timers[domain].list()) pane.custom.timers[domain].insert(time);
      }
    }
  }

  void end(State& state, Pane& pane, auto& host) {
    if constexpr (by_watermark) {
      obey(Verdict::fire, pane, Firing::on_time, host);
    } else if constexpr (HearsEnd<Trigger>) {
      TriggerContext context = context_of(pane, Firing::on_time, pane.span.last, host);
      obey(pane.custom.trigger.on_end(context), pane, Firing::on_time, host);
      list_timers(state, pane, host);
    }
  }

  void list_timers(State& state, Pane& pane, auto& host) {
    if constexpr (!by_watermark) {
      for (const int domain : {0, 1}) {
        const Time first = pane.custom.timers[domain].first();
        Time& listed = pane.custom.listed[domain];
        if (first == earliest || (listed != earliest && listed <= first)) continue;
        state.agendas[domain].push_back({listed = first, pane.span});
        std::ranges::push_heap(state.agendas[domain], std::greater{}, &Appointment::time);
        host.wake_at(first, TimeDomain{domain});
      }
    }
  }

  void fire_timers(State& state, Time time, TimeDomain domain, auto& host) {
    std::vector<Appointment>& agenda = state.agendas[std::to_underlying(domain)];
    while (!agenda.empty() && agenda.front().time <= time) {
      std::ranges::pop_heap(agenda, std::greater{}, &Appointment::time);
      const Appointment due = agenda.back();
      agenda.pop_back();
      const auto pane = first_from(state.panes.items, due.span);
      if (pane == state.panes.items.end() || pane->custom.listed[std::to_underlying(domain)] != due.time) continue;
      // A timer at the instant that its window expires still fires.
      if (expiry_of(pane->span) > (domain == TimeDomain::event ? time - 1 : host.watermark()))
        fire_timer(state, *pane, due.time, domain, host);
    }
    if (!agenda.empty()) host.wake_at(agenda.front().time, domain);
  }

  void fire_timer(State& state, Pane& pane, Time time, TimeDomain domain, auto& host) {
    pane.custom.listed[std::to_underlying(domain)] = earliest;
    if (TimerSet& timers = pane.custom.timers[std::to_underlying(domain)]; timers.first() == time) {
      timers.erase(time);
      if constexpr (HearsTimers<Trigger>) {
        const Firing firing = pane.ended                                              ? Firing::late
                              : domain == TimeDomain::event && pane.span.last == time ? Firing::on_time
                                                                                      : Firing::early;
        TriggerContext context = context_of(pane, firing, time, host);
        obey(pane.custom.trigger.on_timer(Timer{from_millis(time), domain}, context), pane, firing, host);
      }
    }
    list_timers(state, pane, host);
  }

  TriggerContext context_of(Pane& pane, Firing firing, Time time, auto& host) {
    return {pane.custom.timers, host.window_of(pane.span, firing), from_millis(time), from_millis(host.watermark()),
            from_millis(host.now())};
  }

  void obey(Verdict verdict, Pane& pane, Firing firing, auto& host) {
    if (pane.total && (verdict == Verdict::fire || verdict == Verdict::fire_and_purge))
      host.fire(pane.span, firing, *pane.total);
    if (verdict == Verdict::purge || verdict == Verdict::fire_and_purge) pane.total.reset();
  }

  void arm(const Pane& pane, auto& host) const { host.wake_at(pane.ended ? expiry_of(pane.span) : pane.span.last); }

  Contents& contents_;
  Kind kind_;
  Time lateness_;
  Trigger trigger_;
};

}  // namespace weir::detail
