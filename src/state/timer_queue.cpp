#include "weir/detail/state/timer_queue.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace weir::detail {

void TimerQueue::push(Item item) {
  if (groups_.empty()) groups_.resize(levels << digit_bits);
  ++size_;
  if (item.time >= base_) return place(item);
  overdue_.push_back(item);
  std::ranges::push_heap(overdue_, std::greater{}, &Item::time);
}

void TimerQueue::place(Item item) {
  const int level = (std::bit_width(static_cast<std::uint64_t>(item.time ^ base_) | 1) - 1) / digit_bits;
  // With the sign flipped, so that digits order as times do.
  const std::size_t digit = static_cast<std::uint64_t>(item.time ^ earliest) >> (level * digit_bits) & 63;
  Group& group = groups_[(level << digit_bits) + digit];
  group.least = std::min(group.least, item.time);
  group.items.push_back(item);
  filled_[level] |= std::uint64_t{1} << digit;
  filled_levels_ |= 1 << level;
}

std::size_t TimerQueue::first_group() const {
  const int level = std::countr_zero(filled_levels_);
  return (level << digit_bits) + std::countr_zero(filled_[level]);
}

void TimerQueue::mark_empty(std::size_t group) {
  // Kept by all groups, more room than this would add up.
  constexpr std::size_t most_kept = 256;
  const std::size_t level = group >> digit_bits;
  filled_[level] &= ~(std::uint64_t{1} << (group & 63));
  if (filled_[level] == 0) filled_levels_ &= ~(1 << level);
  groups_[group].least = latest;
  groups_[group].items.clear();
  if (groups_[group].items.capacity() > most_kept) groups_[group].items = std::vector<Item>();
}

Time TimerQueue::next_time() const {
  if (!overdue_.empty()) return overdue_.front().time;
  return empty() ? latest : groups_[first_group()].least;
}

std::optional<TimerQueue::Item> TimerQueue::pop(Time limit, Reader& reader) {
  constexpr std::size_t few = 1024;
  if (empty() || next_time() > limit) return std::nullopt;
  Item item{};
  if (overdue_.empty()) {
    std::size_t group = first_group();
    base_ = groups_[group].least;
    if (group >> digit_bits > 0) {
      const std::span<const Item> items = groups_[group].items;
      if (group >> digit_bits == 1 && items.size() <= few) reader.expect(items);
      for (const Item each : items) place(each);
      mark_empty(std::exchange(group, first_group()));
    }
    std::vector<Item>& items = groups_[group].items;
    item = items.back();
    items.pop_back();
    if (items.empty()) mark_empty(group);
  } else {
    std::ranges::pop_heap(overdue_, std::greater{}, &Item::time);
    item = overdue_.back();
    overdue_.pop_back();
  }
  if (--size_ == 0) base_ = earliest;
  return item;
}

void TimerQueue::rewrite(const std::function<bool(Item&)>& keep) {
  const auto filter = [&](std::vector<Item>& items) {
    auto kept = items.begin();
    for (Item item : items) {
      if (keep(item)) *kept++ = item;
    }
    size_ -= items.end() - kept;
    items.erase(kept, items.end());
  };
  filter(overdue_);
  std::ranges::make_heap(overdue_, std::greater{}, &Item::time);
  for (std::size_t at = 0; at < groups_.size(); ++at) {
    Group& group = groups_[at];
    if (group.items.empty()) continue;
    filter(group.items);
    group.items.empty() ? mark_empty(at) : void(group.least = std::ranges::min(group.items, {}, &Item::time).time);
  }
}

}  // namespace weir::detail
