#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "weir/detail/operators/orders.h"
#include "weir/emitter.h"

namespace weir::detail {

template <class Key, class Value>
class SortByKey final : public Operator {
 public:
  SortByKey(const Placement& placement, SortOrder order) : Operator(placement), records_(*this, order_for(order)) {}

  void push(int, Batch& batch) override { records_.sorter.add(batch); }

  void finish() override {
    OutputBuffer<std::pair<Key, Value>> out(*this);
    while (records_.more()) {
      out.add(std::move(records_.pop()));
      out.check_in();
    }
    out.drain();
  }

 private:
  static const Order& order_for(SortOrder order) {
    if (order == SortOrder::descending) return key_order<Key, Ranking::descending>;
    return key_order<Key, Ranking::ascending>;
  }

  SortedPairs<Key, Value> records_;
};

/// A uniform sample of one partition's keys. Its choices depend only on the keys' positions, so it repeats.
template <class Key>
struct KeySample {
  std::uint64_t wanted;
  std::uint64_t seen;
  std::vector<Key> keys;

  void offer(const Key& key) {
    if (++seen <= wanted) return keys.push_back(key);
    const auto slot = static_cast<std::uint64_t>(__uint128_t{hash_word(seen, 0)} * seen >> 64);
    if (slot < wanted) keys[slot] = key;
  }
};

template <class Key>
struct SortBounds {
  /// Between the partitions. There are fewer than asked for if the sample has too few distinct keys.
  std::vector<Key> partitions;

  /// Between the sections of all partitions, so with the bounds above among them.
  std::vector<Key> sections;
};

/// Cuts the sampled keys into runs of equal weight, as Spark's range partitioner does.
template <class Key>
SortBounds<Key> choose_bounds(const std::vector<KeySample<Key>>& samples, int partitions, int sections) {
  std::vector<std::pair<Key, double>> weighted;
  double total = 0;
  for (const KeySample<Key>& sample : samples) {
    total += static_cast<double>(sample.seen);
    for (const Key& key : sample.keys)
      weighted.emplace_back(key, static_cast<double>(sample.seen) / static_cast<double>(sample.keys.size()));
  }
  std::ranges::sort(weighted, Less{}, &std::pair<Key, double>::first);

  SortBounds<Key> bounds;
  std::size_t first = 0;
  const auto cut_sections = [&](std::size_t end) {
    // An empty last partition repeats the bound before it.
    for (int section = 1; section < sections; ++section) {
      bounds.sections.push_back(weighted[std::min(first + (end - first) * section / sections, end - 1)].first);
    }
    first = end;
  };
  double weight = 0;
  for (std::size_t at = 0; at < weighted.size() && std::ssize(bounds.partitions) + 1 < partitions; ++at) {
    const Key& key = weighted[at].first;
    weight += weighted[at].second;
    const bool is_new = bounds.partitions.empty() || Less{}(bounds.partitions.back(), key);
    if (!is_new || weight < total * static_cast<double>(bounds.partitions.size() + 1) / partitions) continue;
    cut_sections(at + 1);
    bounds.partitions.push_back(key);
    bounds.sections.push_back(key);
  }
  if (!weighted.empty()) cut_sections(weighted.size());
  return bounds;
}

}  // namespace weir::detail
