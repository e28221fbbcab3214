#pragma once

#include <algorithm>
#include <concepts>
#include <memory>
#include <utility>
#include <vector>

#include "weir/detail/operators/routers.h"
#include "weir/detail/partitioning.h"

namespace weir {

/// Says which partition holds each key. A `Dataset` that already has the partitioner that an operation needs is not
/// shuffled again. Wherever one is asked for, a number stands for `hash` with that many partitions.
template <class Key>
class Partitioner {
 public:
  using Kind = plan::Partitioner::Kind;

  Partitioner(int partitions) : plan_{partitions} {}
  explicit Partitioner(plan::Partitioner plan) : plan_(std::move(plan)) {}

  static Partitioner hash(int partitions) { return partitions; }

  /// One partition more than there are bounds. A key goes to the first whose bound it does not exceed; `descending`
  /// numbers the partitions from the other end.
  static Partitioner range(std::vector<Key> bounds, SortOrder order = SortOrder::ascending) {
    std::ranges::sort(bounds, Less{});
    const auto partitions = static_cast<int>(bounds.size() + 1);
    auto encoded = std::make_shared<const std::string>(encode(order) + encode(bounds));
    auto router = std::make_shared<const detail::RangeRouter<Key>>(std::move(bounds), order);
    return Partitioner({partitions, Kind::range, std::move(encoded), std::move(router)});
  }

  /// `place` gives a number from 0 up to `partitions`, always the same for one key. Threads call it at once. The result
  /// equals only its own copies, so make it once and use it for every dataset that should be placed alike.
  template <std::regular_invocable<const Key&> Place>
  static Partitioner custom(int partitions, Place place) {
    auto router = std::make_shared<const detail::CustomRouter<Key, Place>>(partitions, std::move(place));
    return Partitioner({partitions, Kind::custom, nullptr, std::move(router)});
  }

  Kind kind() const { return plan_.kind; }
  int partitions() const { return plan_.partitions; }

  int partition_of(const Key& key) const {
    if (plan_.router) return static_cast<const detail::RouterOf<Key>&>(*plan_.router).place(key);
    return static_cast<int>(detail::hash_range(weir::hash(key), plan_.partitions));
  }

  bool operator==(const Partitioner&) const = default;

  const plan::Partitioner& plan() const { return plan_; }

 private:
  plan::Partitioner plan_;
};

}  // namespace weir
