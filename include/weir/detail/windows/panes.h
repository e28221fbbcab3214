#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "weir/detail/memory/pages.h"
#include "weir/detail/windows/contents.h"
#include "weir/triggers.h"

namespace weir::detail {

template <class Trigger>
struct Triggering {
  Trigger trigger;
  TimerSets timers{};
};

/// Keeps a total for each window. `Trigger` is `Absent` for windows that fire by the watermark alone. See
/// `WindowOperator` for the host.
template <class In, class Contents, class Kind, class Trigger>
class Panes {
  using Total = Contents::Total;
  static constexpr bool by_watermark = std::same_as<Trigger, Absent>;

  struct Pane {
    Span span;
    std::optional<Total> total;
    bool ended;
    std::conditional_t<by_watermark, Absent, Triggering<Trigger>> custom;
  };

 public:
  struct State {
    /// In order of their ends. Some at the front may have expired.
    std::vector<Pane> panes{};
  };

  static void prefetch(const State& state) { prefetch_back(state.panes); }

  /// A window that has been purged, and whose trigger is as it started, is as good as none, unless it is a session.
  bool is_spent(const State& state) const {
    if constexpr (by_watermark || is_instance<Kind, Sessions>) {
      return state.panes.empty();
    } else {
      return std::ranges::all_of(state.panes, [this](const Pane& pane) {
        return !pane.total && equal(pane.custom.trigger, trigger_) &&
               std::ranges::all_of(pane.custom.timers, &TimerSet::empty);
      });
    }
  }

  Panes(Contents& contents, Kind kind, Time lateness, Trigger trigger)
      : contents_(contents), kind_(std::move(kind)), lateness_(lateness), trigger_(std::move(trigger)) {}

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
      if constexpr (requires(TriggerContext context) {
                      pane->custom.trigger.on_record(std::as_const(record), context);
                    }) {
        TriggerContext context = context_of(*pane, firing, time, host);
        verdict = pane->custom.trigger.on_record(std::as_const(record), context);
      }
      std::conditional_t<std::same_as<Kind, Grid>, In, In&> own = record;
      pane->total ? contents_.add(*pane->total, own, number) : void(pane->total = contents_.create(own, number));
      obey(verdict, *pane, firing, host);
      arm(*pane, host);
    });
    return taken;
  }

  void wake(State& state, Time time, TimeDomain domain, auto& host) {
    std::vector<Pane>& panes = state.panes;
    auto next = by_watermark ? first_reaching(panes, time) : panes.begin();
    for (; next != panes.end() && (!by_watermark || next->span.last <= time); ++next) serve(*next, time, domain, host);

    if (domain == TimeDomain::event) {
      const auto live = first_live(panes, time);
      for (auto spent = live; spent != panes.begin() && (--spent)->total;) spent->total.reset();
      // Moving the rest up for each would take time by the square of their number.
      if (!by_watermark || 2 * (live - panes.begin()) >= std::ssize(panes)) panes.erase(panes.begin(), live);
    }
    if constexpr (by_watermark) {
      for (const auto pane : {first_live(panes, time), first_reaching(panes, later_by(time, 1))}) {
        if (pane != panes.end()) arm(*pane, host);
      }
    } else {
      for (const Pane& pane : panes) arm(pane, host);
    }
  }

 private:
  using Place = std::vector<Pane>::iterator;

  static Place first_reaching(std::vector<Pane>& panes, Time time) {
    return std::ranges::partition_point(panes, [=](const Pane& pane) { return pane.span.last < time; });
  }

  Time expiry_of(Span span) const { return later_by(span.last, lateness_); }

  Place first_live(std::vector<Pane>& panes, Time watermark) const {
    return std::ranges::partition_point(panes,
                                        [=, this](const Pane& pane) { return expiry_of(pane.span) <= watermark; });
  }

  /// Null if the window has expired.
  Pane* pane_for(std::vector<Pane>& panes, Span span, Time watermark) {
    if constexpr (is_instance<Kind, Sessions>) {
      const auto is_before = [&](const Pane& pane) {
        return later_by(pane.span.last, 1) < span.start || expiry_of(pane.span) <= watermark;
      };
      const auto place = std::ranges::partition_point(panes, is_before);
      if (place == panes.end() || place->span.start > later_by(span.last, 1))
        return open(panes, place, span, watermark);
      place->span = {std::min(place->span.start, span.start), std::max(place->span.last, span.last)};
      while (place + 1 != panes.end() && place[1].span.start <= later_by(place->span.last, 1)) [[unlikely]] {
        absorb(*place, place[1]);
        panes.erase(place + 1);
      }
      return &*place;
    } else {
      const auto order_of = [](Span of) { return std::pair(of.last, of.start); };
      const auto place =
          std::ranges::lower_bound(panes, order_of(span), {}, [&](const Pane& pane) { return order_of(pane.span); });
      const bool exists = place != panes.end() && order_of(place->span) == order_of(span);
      return exists && expiry_of(span) > watermark ? &*place : open(panes, place, span, watermark);
    }
  }

  Pane* open(std::vector<Pane>& panes, Place place, Span span, Time watermark) {
    if (expiry_of(span) <= watermark) return nullptr;
    if constexpr (by_watermark) {
      return &*panes.insert(place, Pane{span, {}, false, {}});
    } else {
      return &*panes.insert(place, Pane{span, {}, false, {trigger_}});
    }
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

  /// Does what is due for one window.
  void serve(Pane& pane, Time time, TimeDomain domain, auto& host) {
    const bool ends = domain == TimeDomain::event && !pane.ended && pane.span.last <= time;
    if constexpr (by_watermark) {
      if (ends) obey(Verdict::fire, pane, Firing::on_time, host);
    } else {
      const Firing firing = ends ? Firing::on_time : pane.ended ? Firing::late : Firing::early;
      Trigger& trigger = pane.custom.trigger;
      TriggerContext context = context_of(pane, firing, time, host);
      if (TimerSet& timers = pane.custom.timers[std::to_underlying(domain)];
          !timers.empty() && timers.first() <= time) {
        const Timer timer{from_millis(timers.first()), domain};
        timers.erase(timers.first());
        if constexpr (requires { trigger.on_timer(timer, context); })
          obey(trigger.on_timer(timer, context), pane, firing, host);
      }
      if constexpr (requires { trigger.on_end(context); }) {
        if (ends) obey(trigger.on_end(context), pane, firing, host);
      }
    }
    pane.ended |= ends;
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

  void arm(const Pane& pane, auto& host) const {
    host.wake_at(pane.ended ? expiry_of(pane.span) : pane.span.last);
    if constexpr (!by_watermark) {
      for (const TimeDomain domain : {TimeDomain::event, TimeDomain::processing}) {
        if (const TimerSet& timers = pane.custom.timers[std::to_underlying(domain)]; !timers.empty())
          host.wake_at(timers.first(), domain);
      }
    }
  }

  Contents& contents_;
  Kind kind_;
  Time lateness_;
  Trigger trigger_;
};

}  // namespace weir::detail
