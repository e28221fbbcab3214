#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "weir/codec.h"
#include "weir/detail/memory/pages.h"
#include "weir/detail/windows/contents.h"
#include "weir/detail/windows/gap_vector.h"
#include "weir/windows.h"

namespace weir {
namespace detail {

/// Merges that one window leaves for the next, so that it needs only a few more, whatever their overlap. Slices before
/// the pivot are merged backwards, a total for each, and those after it into one.
template <class Total>
struct Runs {
  Time pivot;
  std::vector<Total> before{};
  std::optional<Total> after{};
  Time merged_through = earliest;
};

/// It can be worked out again, so no snapshot holds it.
template <class Total>
struct RunsCache {
  RunsCache() = default;
  std::unique_ptr<Runs<Total>> runs;
};

}  // namespace detail

template <class Total>
struct Codec<detail::RunsCache<Total>> {
  static std::tuple<> to(const detail::RunsCache<Total>&) { return {}; }
  static detail::RunsCache<Total> from(std::tuple<>) { return {}; }
  static std::size_t heap_bytes(const detail::RunsCache<Total>& cache) {
    return cache.runs ? detail::heap_bytes(cache.runs->before) : 0;
  }
};

namespace detail {

/// Keeps the windows of a `Grid` as slices, so that a record updates one total. See `WindowOperator` for the host.
template <class In, class Contents>
class Slices {
  using Total = Contents::Total;

  /// Goes by its start.
  using Slice = std::pair<Time, Total>;

 public:
  struct State {
    GapVector<Slice> slices{};
    RunsCache<Total> cache{};
  };

  static void prefetch(const State& state) { prefetch_back(state.slices.items); }
  static bool is_spent(const State& state) { return state.slices.items.empty(); }

  Slices(Contents& contents, Grid grid, Time lateness, Absent)
      : contents_(contents), grid_(grid), lateness_(lateness) {}

  /// Returns false, and leaves the record, if no window takes it.
  bool add(State& state, In& record, Time time, std::uint64_t number, auto& host) {
    if (!grid_.covers(time)) return false;
    const Time watermark = host.watermark();
    if (time <= watermark) [[unlikely]] {
      return add_behind(state, record, time, number, host);
    }
    if (put(state, record, time, number)) host.wake_at(saturate(grid_.first_reaching(time)));
    return true;
  }

  void wake(State& state, Time time, TimeDomain, auto& host) {
    std::vector<Slice>& slices = state.slices.all();
    WideTime last = grid_.first_reaching(time);
    auto first = first_from(slices, grid_.start_of(last));
    while (first != slices.end()) {
      if (first->first > last) last = grid_.first_reaching(first->first);
      if (saturate(last) > time) break;
      fire(state, first, last, host);
      last += grid_.slide();
      first = first_from(first, slices.end(), grid_.start_of(last));
    }
    const bool fires_again = first != slices.end();
    if (fires_again) host.wake_at(saturate(last));

    if (lateness_ > 0 && time < latest)
      first = first_from(slices, grid_.start_of(grid_.first_reaching(saturate(WideTime{time} - lateness_ + 1))));
    if (first == slices.end()) return void(state = {});
    if (!fires_again) host.wake_at(expiry_of(slices.back().first));
    // No window looks at a slice that has expired, so those wait until there are enough to be worth moving the rest.
    if (4 * (first - slices.begin()) >= std::ssize(slices)) slices.erase(slices.begin(), first);
  }

 private:
  using Place = std::vector<Slice>::iterator;

  /// The first slice from `place` on that starts at `start` or later. It is seldom far.
  static Place first_from(Place place, Place end, WideTime start) {
    for (int step = 0; step < 3; ++step, ++place) {
      if (place == end || place->first >= start) return place;
    }
    return std::ranges::partition_point(place, end, [=](const Slice& slice) { return slice.first < start; });
  }

  static Place first_from(std::vector<Slice>& slices, WideTime start) {
    return first_from(slices.begin(), slices.end(), start);
  }
  Time expiry_of(Time slice) const { return saturate(grid_.latest_holding(slice) + lateness_); }

  /// Returns whether it made a slice.
  bool put(State& state, In& record, Time time, std::uint64_t number) {
    const Time start = grid_.slice_of(time);
    std::vector<Slice>& slices = state.slices.reveal([=](const Slice& slice) { return slice.first <= start; });
    if (!slices.empty()) [[likely]] {
      // A busy key has every slice, so its place follows from the time.
      const double back = grid_.slices_between(start, slices.back().first);
      Slice& guess = slices.end()[-1 - static_cast<std::ptrdiff_t>(
                                           std::clamp(back, 0.0, static_cast<double>(std::ssize(slices) - 1)))];
      if (guess.first == start) [[likely]] {
        contents_.add(guess.second, record, number);
        return false;
      }
    }
    const auto place = slices.empty() || slices.back().first < start ? slices.end() : first_from(slices, start);
    const bool is_new = place == slices.end() || place->first != start;
    is_new ? void(state.slices.insert(place, {start, contents_.create(record, number)}))
           : contents_.add(place->second, record, number);
    return is_new;
  }

  /// For a record that some of its windows have ended without.
  [[gnu::noinline]] bool add_behind(State& state, In& record, Time time, std::uint64_t number, auto& host) {
    const Time watermark = host.watermark();
    if (expiry_of(time) <= watermark) return false;
    if (auto& runs = state.cache.runs; runs && grid_.slice_of(time) < runs->pivot) {
      runs.reset();
    } else if (runs && time <= runs->merged_through) {
      In copy = record;
      runs->after ? contents_.add(*runs->after, copy, number) : void(runs->after = contents_.create(copy, number));
    }
    put(state, record, time, number);

    const WideTime open = grid_.first_reaching(watermark + 1);
    const WideTime latest_own = grid_.latest_holding(time);
    host.wake_at(open <= latest_own ? saturate(open) : expiry_of(time));
    for (WideTime last = std::min(latest_own, open - grid_.slide()); last >= time && last + lateness_ > watermark;
         last -= grid_.slide()) {
      const Span span = grid_.span_of(last);
      std::vector<Slice>& slices = state.slices.reveal([=](const Slice& slice) { return slice.first <= span.last; });
      fire_plainly(first_from(slices, span.start), slices.end(), span, Firing::late, host);
    }
    return true;
  }

  void fire(State& state, Place first, WideTime last, auto& host) {
    constexpr std::ptrdiff_t few = 12;
    const Span span = grid_.span_of(last);
    if constexpr (Contents::compact) {
      if (state.slices.items.end() - first > few && first[few].first <= span.last)
        return fire_from_runs(state, first, span, host);
      state.cache.runs.reset();
    }
    fire_plainly(first, state.slices.items.end(), span, Firing::on_time, host);
  }

  void fire_plainly(Place first, Place end, Span span, Firing firing, auto& host) {
    auto next = first + 1;
    if (next == end || next->first > span.last) return host.fire(span, firing, first->second);
    Total total = first->second;
    for (; next != end && next->first <= span.last; ++next) contents_.merge(total, next->second);
    host.fire(span, firing, total);
  }

  [[gnu::noinline]] void fire_from_runs(State& state, Place first, Span span, auto& host) {
    std::vector<Slice>& slices = state.slices.items;
    const auto end = std::ranges::upper_bound(first, slices.end(), span.last, {}, &Slice::first);
    auto& runs = state.cache.runs;
    Place unmerged;
    if (runs && first->first < runs->pivot) {
      unmerged = std::ranges::upper_bound(first, end, runs->merged_through, {}, &Slice::first);
    } else {
      // In the middle, so that a straggler seldom falls before it.
      unmerged = first + (end - first) / 2;
      runs = std::make_unique<Runs<Total>>(unmerged->first);
      for (auto slice = unmerged; slice-- != first;) {
        Total total = slice->second;
        if (!runs->before.empty()) contents_.merge(total, runs->before.back());
        runs->before.push_back(std::move(total));
      }
    }
    for (; unmerged != end; ++unmerged)
      runs->after ? contents_.merge(*runs->after, unmerged->second) : void(runs->after = unmerged->second);
    runs->merged_through = span.last;

    Total total = runs->before[first_from(slices, runs->pivot) - first - 1];
    contents_.merge(total, *runs->after);
    host.fire(span, Firing::on_time, total);
  }

  Contents& contents_;
  Grid grid_;
  Time lateness_;
};

}  // namespace detail
}  // namespace weir
