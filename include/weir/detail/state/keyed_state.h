#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "weir/detail/memory/budget.h"
#include "weir/detail/state/hash_table.h"
#include "weir/detail/state/snapshot.h"

namespace weir::detail {

/// A value for each key that a subtask owns, kept as typed objects and snapshotted by key group.
template <class Key, class State>
class KeyedState {
 public:
  KeyedState(MemoryBudget& budget, int key_groups) : memory_(budget, "keyed state"), key_groups_(key_groups) {}

  /// Starts a batch, as `HashTable::prepare` does.
  template <class KeyAt>
  void prepare(std::size_t count, KeyAt key_at) {
    table_.prepare(count, key_at);
    if (tracking_) dirty_.resize((table_.entries().size() + count) / 64 + 1);
  }

  /// The key's state, value-initialised at first. The caller may change it, so it becomes dirty.
  [[gnu::always_inline]] State& at(std::size_t row, const Key& key) {
    auto* entry = table_.find(row, key);
    if (!entry) [[unlikely]] {
      entry = &table_.insert(row, key, State{});
    }
    if (tracking_) {
      const std::size_t index = entry - table_.entries().data();
      dirty_[index / 64] |= std::uint64_t{1} << index % 64;
    }
    return entry->second;
  }

  /// Ends a batch by charging the budget.
  void settle() { memory_.require(table_.bytes()); }

  /// Jobs that never take a snapshot do not pay for dirty marks: until the first, every entry counts as changed.
  void snapshot(SnapshotScope scope, Snapshot& snapshot) {
    std::vector<ByteWriter> groups(key_groups_);
    const auto write = [&](const Entry& entry) {
      Shape<Entry>::encode(entry, groups[hash_range(weir::hash(entry.first), key_groups_)]);
    };
    if (scope == SnapshotScope::all || !tracking_) {
      for (const Entry& entry : table_.entries()) write(entry);
    } else {
      for (std::size_t word = 0; word < dirty_.size(); ++word) {
        for (auto bits = dirty_[word]; bits; bits &= bits - 1)
          write(table_.entries()[64 * word + std::countr_zero(bits)]);
      }
    }
    dirty_.clear();
    tracking_ = true;
    add_key_groups(groups, snapshot);
  }

  void restore(const StatePiece& piece) {
    for (ByteReader in(piece.bytes); !in.at_end();) {
      Entry entry = Shape<Entry>::decode(in);
      prepare(1, [&](std::size_t) -> const Key& { return entry.first; });
      at(0, entry.first) = std::move(entry.second);
    }
    settle();
  }

 private:
  using Entry = HashTable<Key, State>::Entry;

  HashTable<Key, State> table_;
  Reservation memory_;
  std::uint32_t key_groups_;
  bool tracking_ = false;
  std::vector<std::uint64_t> dirty_;
};

}  // namespace weir::detail
