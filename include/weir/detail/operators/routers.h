#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "weir/detail/operators/orders.h"
#include "weir/detail/runtime/logic.h"
#include "weir/error.h"

namespace weir::detail {

template <class Key>
class RouterOf : public Router {
 public:
  virtual int place(const Key& key) const = 0;

 protected:
  /// Takes the final class, so that `place` is inlined.
  static void route_with(const auto& router, RawRecords keys, std::uint32_t* partitions, Operator& caller) {
    caller.for_each_row(keys.count, [&](std::size_t row) { partitions[row] = router.place(key_at<Key>(keys[row])); });
  }
};

template <class Key>
class RangeRouter final : public RouterOf<Key> {
 public:
  /// The bounds ascend.
  RangeRouter(std::vector<Key> bounds, SortOrder order) : bounds_(std::move(bounds)), order_(order) {
    for (const Key& bound : bounds_) prefixes_.push_back(order_prefix(bound));
    prefixes_.resize(std::bit_ceil(bounds_.size() + 1), UINT64_MAX);
  }

  int place(const Key& key) const override {
    // A search of the prefixes that never branches on the data. Whole keys are compared only on a tie.
    const std::uint64_t prefix = order_prefix(key);
    std::size_t below = 0;
    for (std::size_t step = prefixes_.size() / 2; step > 0; step /= 2)
      below += step & -std::size_t{prefixes_[below + step - 1] < prefix};
    if (prefixes_[below] == prefix) [[unlikely]] {
      below = std::lower_bound(bounds_.begin() + static_cast<std::ptrdiff_t>(below), bounds_.end(), key,
                               [](const Key& a, const Key& b) { return compare(a, b) < 0; }) -
              bounds_.begin();
    }
    return static_cast<int>(order_ == SortOrder::ascending ? below : bounds_.size() - below);
  }

  void route(RawRecords keys, std::uint32_t* partitions, Operator& caller) const override {
    this->route_with(*this, keys, partitions, caller);
  }

 private:
  std::vector<Key> bounds_;
  std::vector<std::uint64_t> prefixes_;
  SortOrder order_;
};

template <class Key, class Place>
class CustomRouter final : public RouterOf<Key> {
 public:
  CustomRouter(int partitions, Place place) : partitions_(partitions), place_(std::move(place)) {}

  int place(const Key& key) const override {
    const auto partition = static_cast<long>(std::invoke(place_, key));
    if (partition < 0 || partition >= partitions_) {
      throw Error("the partitioner chose partition " + std::to_string(partition) + " of " +
                  std::to_string(partitions_));
    }
    return static_cast<int>(partition);
  }

  void route(RawRecords keys, std::uint32_t* partitions, Operator& caller) const override {
    this->route_with(*this, keys, partitions, caller);
  }

 private:
  int partitions_;
  Place place_;
};

}  // namespace weir::detail
