#pragma once

#include <span>
#include <utility>

#include "weir/detail/runtime/logic.h"
#include "weir/detail/runtime/record_type.h"
#include "weir/detail/runtime/sorter.h"

namespace weir {

enum class SortOrder { ascending, descending };

namespace detail {

/// A pair starts with its key, so what needs only keys is compiled once per key type.
template <class Key>
const Key& key_at(const void* record) {
  return *static_cast<const Key*>(record);
}

template <class Key>
class HashKeys final : public KeyHasher {
 public:
  void hash(Batch& batch, std::uint64_t* hashes, Operator&) override {
    const RawRecords records = batch.raw();
    for (std::size_t row = 0; row < records.count; ++row) hashes[row] = weir::hash(key_at<Key>(records[row]));
  }
};

/// `hash` only brings equal keys together, but is as fast for any keys. It is the order of every operation by key that
/// promises none, and so theirs is the same in every run, however much was spilled.
enum class Ranking { hash, ascending, descending };

template <class Key, Ranking ranking>
class KeyOrder final : public Order {
 public:
  void rank(RawRecords records, SortItem* items) const override {
    for (std::size_t row = 0; row < records.count; ++row) {
      const Key& key = key_at<Key>(records[row]);
      if constexpr (ranking == Ranking::hash) {
        items[row] = {weir::hash(key), records[row]};
      } else {
        items[row] = {ranking == Ranking::ascending ? order_prefix(key) : ~order_prefix(key), records[row]};
      }
    }
  }

  bool less(const void* a, const void* b) const override {
    if constexpr (ranking == Ranking::descending) std::swap(a, b);
    return std::is_lt(compare(key_at<Key>(a), key_at<Key>(b)));
  }

  std::size_t first_descent(std::span<const SortItem> items) const override {
    // A number's prefix is the whole of it.
    if (ranking != Ranking::hash && std::is_arithmetic_v<Key>) return items.size();
    for (std::size_t at = 1; at < items.size(); ++at) {
      const SortItem& a = items[at - 1];
      const SortItem& b = items[at];
      if (a.rank == b.rank && !equal(key_at<Key>(a.record), key_at<Key>(b.record)) && less(b.record, a.record))
        return at;
    }
    return items.size();
  }
};

template <class Key, Ranking ranking>
inline constexpr KeyOrder<Key, ranking> key_order;  // NOLINT(modernize-avoid-c-style-cast): there is no cast

/// A sorter of pairs, and the place reached in reading them back.
template <class Key, class Value>
class SortedPairs {
 public:
  using Pair = std::pair<Key, Value>;

  explicit SortedPairs(Operator& owner, const Order& order = key_order<Key, Ranking::hash>)
      : sorter(owner, *record_type<Pair>(), order) {}

  /// Frees the records that have been popped.
  bool more() {
    if (at_ != end_) [[likely]] {
      return true;
    }
    const std::span<const SortItem> items = sorter.next();
    at_ = items.data();
    end_ = at_ + items.size();
    return at_ != end_;
  }

  std::uint64_t rank() const { return at_->rank; }
  const Key& key() const { return key_at<Key>(at_->record); }

  Pair& pop() {
    constexpr std::ptrdiff_t lead = 12;
    if (end_ - at_ > lead) __builtin_prefetch(at_[lead].record);
    return *static_cast<Pair*>(at_++->record);
  }

  bool is_at(std::uint64_t its_rank, const Key& wanted) { return more() && rank() == its_rank && equal(key(), wanted); }

  Sorter sorter;

 private:
  const SortItem* at_ = nullptr;
  const SortItem* end_ = nullptr;
};

}  // namespace detail
}  // namespace weir
