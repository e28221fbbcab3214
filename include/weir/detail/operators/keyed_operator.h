#pragma once

#include <array>
#include <span>
#include <vector>

#include "weir/detail/operators/keyed.h"
#include "weir/detail/runtime/timed_operator.h"

namespace weir::detail {

/// The typed half of a `TimedOperator`. `Self` has `is_spent(State&)`, and may have `on_wake(Entry&, Time, TimeDomain)`
/// and `prefetch_from(const State&)`.
template <class Self, class Key, class State, class Out>
class KeyedOperator : public TimedOperator {
 public:
  using Entry = std::pair<Key, Timed<State>>;

  static std::vector<StateSpec> states(const char* seed_path = nullptr, std::string layout = "") {
    return states_with(KeyedState<Key, Timed<State>>::spec(seed_path, std::move(layout)));
  }

  /// Has the entry woken at this time, unless it will be before.
  void wake_at(Entry& entry, Time time, TimeDomain domain = TimeDomain::event) {
    Time& planned = wake_of(entry, domain);
    if (planned != earliest && planned <= time) return;
    planned = std::max(time, earliest + 1);
    state_.queue(domain).push({planned, state_.number_of(entry)});
  }

 protected:
  /// Calls `step(entry, record, timestamp)` for each record. Call `catch_up` first.
  template <class In, class Step>
  void for_each_record(Batch& batch, KeyFinder<Key, In>& finder, Step step) {
    const std::span<In> all = BatchOf<In>::from(batch).records();
    const Key* const* keys = finder.find(all, *this);
    for_each_stretch(all.size(), [&, this](std::size_t first) {
      const std::size_t rows = find_entries(all.size() - first, keys + first);
      in_batch_ = true;
      for_each_row(rows, [&, this, records = all.data() + first, numbers = numbers_.data(), streaming = !task().batch,
                          times = batch.times.empty() ? nullptr : batch.times.data() + first](std::size_t row) {
        // Timers that fire between records may bring cold entries in, and so move the others.
        Entry* entries = state_.entries().data();
        prefetch(entries[numbers[row + lead]]);
        step(entries[numbers[row]], records[row], times ? times[row] : earliest);
        out_.check_in();
        if (streaming) keep_up();
      });
      in_batch_ = false;
      settle();
      return rows;
    });
  }

  static Time& wake_of(Entry& entry, TimeDomain domain) { return entry.second.wakes[std::to_underlying(domain)]; }

  OutputBuffer<Out> out_;

 private:
  friend Self;

  explicit KeyedOperator(const Placement& placement, Drive drive = Drive::watermarks)
      : TimedOperator(placement, drive), out_(*this), state_(placement.state_home(), this, judge) {}

  static constexpr std::size_t lead = 12;

  /// All are found first, so that what each points to can be fetched ahead of its record. Returns for how many rows.
  std::size_t find_entries(std::size_t rows, const Key* const* keys) {
    rows = state_.prepare(rows, keys);
    numbers_.assign(rows + lead, 0);
    for (std::size_t row = 0; row < rows; ++row) numbers_[row] = state_.number_of(state_.at(row, *keys[row]));
    return rows;
  }

  Self& self() { return static_cast<Self&>(*this); }

  void prefetch(const Entry& entry) {
    if constexpr (requires { self().prefetch_from(entry.second.state); }) {
      self().prefetch_from(entry.second.state);
    } else {
      __builtin_prefetch(&entry);
    }
  }

  void expect(std::span<const TimerQueue::Item> items) final {
    for (const TimerQueue::Item item : items) prefetch(state_.entries()[item.entry]);
  }

  void wake(TimerQueue::Item item, TimeDomain domain) final {
    Entry& entry = state_.entries()[item.entry];
    if (wake_of(entry, domain) != item.time) return;
    wake_of(entry, domain) = earliest;
    // A wake-up often spends its entry, so it brings the next sweep nearer than a look-up does.
    state_.add_uses(16);
    state_.mark(item.entry);
    if constexpr (requires { self().on_wake(entry, item.time, domain); }) self().on_wake(entry, item.time, domain);
    out_.check_in();
  }

  void settle() final {
    out_.drain();
    in_batch_ ? state_.charge() : state_.settle();
  }

  AnyKeyedState& keys() final { return state_; }

  static bool judge(void* owner, Timed<State>& timed) {
    return static_cast<KeyedOperator*>(owner)->self().is_spent(timed.state);
  }

  KeyedState<Key, Timed<State>> state_;
  std::vector<std::uint32_t> numbers_;
  bool in_batch_ = false;  // whose numbers a sweep would change
};

}  // namespace weir::detail
