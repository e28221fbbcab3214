#pragma once

#include <algorithm>
#include <bit>
#include <span>
#include <utility>
#include <vector>

#include "weir/codec.h"
#include "weir/detail/state/hash_index.h"

namespace weir::detail {

/// The table behind aggregation, joins and keyed state.
///
/// Entries lie side by side in order of arrival, so frequent keys, which arrive early, share cache lines. Look-ups go
/// a batch at a time: `prepare` hashes every key, and `find` prefetches for the look-ups that follow it.
template <class Key, class Value>
class HashTable {
 public:
  using Entry = std::pair<Key, Value>;

  /// Starts a batch of `count` look-ups, where `key_at(row)` gives the key of each.
  template <class KeyAt>
  void prepare(std::size_t count, KeyAt key_at) {
    prepare(count, key_at, hashes_);
    lookups_ += count;
  }

  /// The entry for the key in `row` of the prepared batch, or null. It stays put until the next `insert`.
  Entry* find(std::size_t row, const Key& key) { return const_cast<Entry*>(find(row, key, hashes_)); }

  /// Threads that share a finished table bring their own room for hashes.
  template <class KeyAt>
  void prepare(std::size_t count, KeyAt key_at, std::vector<std::uint32_t>& room) const {
    room.resize(count + slot_lead);
    std::uint32_t* hashes = room.data();
    for (std::size_t row = 0; row < count; ++row) hashes[row] = static_cast<std::uint32_t>(weir::hash(key_at(row)));
    for (std::size_t row = 0; row < slot_lead; ++row) index_.prefetch(hashes[row]);
    for (std::size_t row = 0; row < entry_lead; ++row) prefetch_entry(hashes[row]);
  }

  [[gnu::always_inline]] const Entry* find(std::size_t row, const Key& key,
                                           const std::vector<std::uint32_t>& room) const {
    const std::uint32_t* hashes = room.data() + row;
    const Entry* entries = entries_.data();
    index_.prefetch(hashes[slot_lead]);
    prefetch_entry(hashes[entry_lead]);
    const std::uint32_t found =
        index_.find(*hashes, [&](std::uint32_t at) { return equal(entries[at - 1].first, key); });
    return found ? entries + (found - 1) : nullptr;
  }

  /// Adds the key that `find` has just missed.
  template <class K, class V>
  [[gnu::noinline]] Entry& insert(std::size_t row, K&& key, V&& value) {
    Entry& entry = entries_.emplace_back(std::forward<K>(key), std::forward<V>(value));
    index_.add(hashes_[row]);
    heap_ += heap_bytes(entry);
    return entry;
  }

  std::span<Entry> entries() { return entries_; }

  /// For a value that was filled in after its `insert`.
  void count_heap(std::size_t bytes) { heap_ += bytes; }

  /// Removes entries, so that `kept` are left. They keep their order.
  void renumber(const Renumbering& numbers, std::size_t kept) {
    for (std::size_t old = 0; old < numbers.size(); ++old) {
      if (numbers[old] < old) entries_[numbers[old]] = std::move(entries_[old]);
    }
    while (entries_.size() > kept) entries_.pop_back();
    // It keeps room to grow by as much as an eviction takes.
    release_pages(entries_.data(), entries_.capacity() * sizeof(Entry),
                  std::max(kept + kept / 3, huge_page / sizeof(Entry)) * sizeof(Entry));
    index_.renumber(numbers, kept);
    recount();
  }

  /// Keeps the memory, for a table that is about to fill again.
  void clear() {
    index_.clear();
    entries_.clear();
    heap_ = lookups_ = last_recount_ = next_recount_ = 0;
  }

  /// The table's memory. Values may grow in place, so what they own is counted again now and then: each time the
  /// look-ups or, at its last rate, the heap have grown by an eighth, and never so rarely that one recount is less
  /// than a trifle per look-up.
  std::size_t bytes() {
    if (may_own_memory<Value>() && lookups_ >= next_recount_) recount();
    return index_.bytes() + entries_.size() * sizeof(Entry) + heap_;
  }

 private:
  // How many rows ahead the slot is prefetched, and then the entry that it names.
  static constexpr std::size_t slot_lead = 64;
  static constexpr std::size_t entry_lead = 32;

  [[gnu::noinline]] void recount() {
    const std::size_t known = std::exchange(heap_, 0);
    for (const Entry& entry : entries_) heap_ += heap_bytes(entry);
    const std::size_t since = lookups_ - std::exchange(last_recount_, lookups_);
    if (heap_ > known) growth_ = (heap_ - known) / (since + 1) + 1;
    next_recount_ = lookups_ + std::min({lookups_ / 8, 4 * entries_.size() + heap_ / 16,
                                         (heap_ + entries_.size() * sizeof(Entry)) / 8 / growth_ + 1024});
  }

  /// By address, since a guess of 0 lies before the first entry. An entry may straddle two cache lines.
  void prefetch_entry(std::uint32_t hash) const {
    const auto end = std::bit_cast<std::uintptr_t>(entries_.data()) + index_.guess(hash) * sizeof(Entry);
    __builtin_prefetch(std::bit_cast<const void*>(end - sizeof(Entry)));
    __builtin_prefetch(std::bit_cast<const void*>(end - 1));
  }

  HashIndex index_;
  PageVector<Entry> entries_;
  std::vector<std::uint32_t> hashes_;
  std::size_t heap_ = 0;
  std::size_t lookups_ = 0;
  std::size_t last_recount_ = 0;
  std::size_t next_recount_ = 0;
  std::size_t growth_ = 1;  // unseen bytes for each look-up
};

}  // namespace weir::detail
