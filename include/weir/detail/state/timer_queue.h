#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "weir/time.h"

namespace weir::detail {

/// When to look at which entry of a table, earliest first.
///
/// It is a radix heap. Items are grouped by the highest digit in which their time differs from the last that was taken,
/// and a group is split only when it comes due. So an item moves a few times, in sequence, however many there are.
class TimerQueue {
 public:
  struct Item {
    Time time;
    std::uint32_t entry;
  };

  /// Hears of items that will soon be taken, so that it can fetch their entries together.
  class Reader {
   public:
    virtual void expect(std::span<const Item> items) = 0;

   protected:
    ~Reader() = default;
  };

  void push(Item item);

  /// The earliest item, if it is at or before `limit`.
  std::optional<Item> pop(Time limit, Reader& reader);

  /// `latest` if it is empty.
  Time next_time() const;
  bool empty() const { return size_ == 0; }
  std::size_t bytes() const { return size_ * sizeof(Item); }

  /// Drops the items that `keep` refuses. It may change their entries.
  void rewrite(const std::function<bool(Item&)>& keep);

 private:
  static constexpr int digit_bits = 6;
  static constexpr int levels = 11;

  /// At the lowest level, all its items have one time.
  struct Group {
    std::vector<Item> items;
    Time least = latest;
  };

  void place(Item item);
  std::size_t first_group() const;
  void mark_empty(std::size_t group);

  Time base_ = earliest;
  std::vector<Item> overdue_;                   // a heap of those before `base_`
  std::vector<Group> groups_;                   // by level and digit
  std::array<std::uint64_t, levels> filled_{};  // a bit for each group
  std::uint32_t filled_levels_ = 0;
  std::size_t size_ = 0;
};

}  // namespace weir::detail
