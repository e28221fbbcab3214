#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "weir/detail/operators/keyed_operator.h"

namespace weir::detail {

/// One key's records of one side, by time. Those that arrive out of order wait at the end, unsorted, until there are
/// enough to be worth merging in.
template <class T>
struct Timeline {
  using Item = std::pair<Time, T>;

  std::vector<Item> items{};
  std::size_t sorted = 0;

  /// Records before `needed_from` can match nothing that is on time, so they are dropped only to make room.
  void add(Time time, T& record, Time needed_from) {
    if (items.size() == items.capacity()) {
      drop_before(needed_from);
      items.reserve(std::max<std::size_t>(2 * items.size(), 2));
    }
    items.emplace_back(time, std::move(record));
  }

  void drop_before(Time time) {
    sorted -= first_from(time) - items.begin();
    std::erase_if(items, [=](const Item& item) { return item.first < time; });
  }

  void for_each_between(Time first, Time last, auto use) {
    if (const std::size_t loose = items.size() - sorted; loose > 16 && loose * loose > sorted) [[unlikely]] {
      sort();
    }
    for (auto item = first_from(first); item != loose_begin() && item->first <= last; ++item) use(*item);
    for (auto item = loose_begin(); item != items.end(); ++item) {
      if (item->first >= first && item->first <= last) use(*item);
    }
  }

 private:
  auto loose_begin() { return items.begin() + static_cast<std::ptrdiff_t>(sorted); }
  auto first_from(Time time) { return std::ranges::lower_bound(items.begin(), loose_begin(), time, {}, &Item::first); }

  [[gnu::noinline]] void sort() {
    std::ranges::stable_sort(loose_begin(), items.end(), {}, &Item::first);
    std::ranges::inplace_merge(first_from(later_by(loose_begin()->first, 1)), loose_begin(), items.end(), {},
                               &Item::first);
    sorted = items.size();
  }
};

/// The second's time less the first's is from `lower` to `upper`, both included.
struct Interval {
  Time lower;
  Time upper;

  /// For each side.
  std::array<std::optional<std::string>, 2> late_tags{};
};

template <class Step, class Key, class First, class Second, class Out, class Given>
class IntervalJoin final : public KeyedOperator<IntervalJoin<Step, Key, First, Second, Out, Given>, Key,
                                                std::pair<Timeline<First>, Timeline<Second>>, Out> {
 public:
  using Entry = IntervalJoin::KeyedOperator::Entry;

  IntervalJoin(const Placement& placement, const KeyFinderFactory<Key, First>& find_first,
               const KeyFinderFactory<Key, Second>& find_second, Interval interval, const Given& given)
      : IntervalJoin::KeyedOperator(placement),
        finders_(find_first(), find_second()),
        interval_(std::move(interval)),
        function_(given, placement.info) {}

  void push(int port, Batch& batch) override {
    this->catch_up();
    port == 0 ? take<0, First>(batch) : take<1, Second>(batch);
  }

  void end_port(int port) override { ended_[port] = true; }

  static void prefetch_from(const std::pair<Timeline<First>, Timeline<Second>>& sides) {
    prefetch_back(sides.first.items);
    prefetch_back(sides.second.items);
  }

  bool is_spent(std::pair<Timeline<First>, Timeline<Second>>& sides) {
    return trim(sides.first, needed_from(0)) + trim(sides.second, needed_from(1)) == 0;
  }

 private:
  /// Where a record's partners lie, from its own time.
  std::pair<WideTime, WideTime> reach_of(int side) const {
    const WideTime lower = interval_.lower;
    const WideTime upper = interval_.upper;
    return side == 0 ? std::pair(lower, upper) : std::pair(-upper, -lower);
  }

  Time needed_from(int side) const {
    return ended_[1 - side] ? latest : saturate(this->time() - reach_of(side).second);
  }

  static std::size_t trim(auto& timeline, Time needed_from) {
    timeline.drop_before(needed_from);
    if (timeline.items.size() < timeline.items.capacity() / 4 || timeline.items.empty()) timeline.items.shrink_to_fit();
    return timeline.items.size();
  }

  template <int side, class Record>
  void take(Batch& batch) {
    const auto [nearest, furthest] = reach_of(side);
    const Time watermark = this->time();
    const Time needed = this->time() == earliest && !ended_[1 - side] ? earliest : needed_from(side);
    this->for_each_record(batch, *std::get<side>(finders_), [&, this](Entry& entry, Record& record, Time time) {
      if (time < watermark || time == earliest) [[unlikely]] {
        return set_aside(record, time, interval_.late_tags[side]);
      }
      std::get<1 - side>(entry.second.state)
          .for_each_between(saturate(time + nearest), saturate(time + furthest), [&, this](const auto& other) {
            this->out_.set_time(std::max(time, other.first));
            if constexpr (side == 0) {
              Step::apply(*function_, this->out_, std::as_const(record), other.second);
            } else {
              Step::apply(*function_, this->out_, other.second, std::as_const(record));
            }
            this->out_.check_in();
          });
      if (time >= needed) std::get<side>(entry.second.state).add(time, record, needed);
    });
  }

  template <class Record>
  void set_aside(Record& record, Time time, const std::optional<std::string>& tag) {
    if (time == earliest) refuse_unstamped();
    this->note_late(time, tag.has_value());
    this->out_.set_time(time);
    if (tag) this->out_.template add_to_side<Record>(*tag, std::move(record));
  }

  void close() override { function_.close(); }

  std::pair<std::unique_ptr<KeyFinder<Key, First>>, std::unique_ptr<KeyFinder<Key, Second>>> finders_;
  Interval interval_;
  UserFunction<Given> function_;
  std::array<bool, 2> ended_{};
};

}  // namespace weir::detail
