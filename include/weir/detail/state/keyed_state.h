#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "weir/detail/memory/budget.h"
#include "weir/detail/state/hash_table.h"
#include "weir/detail/state/snapshot.h"

namespace weir::detail {

/// The untyped half of `KeyedState`: which entries have changed since the last snapshot, and when to sweep.
class StateLedger {
 public:
  /// Before `count` uses of a table that has `entries`.
  void expect(std::size_t entries, std::size_t count);

  /// Brings the next sweep nearer.
  void add_uses(std::size_t count) { uses_ += count; }

  void mark(std::size_t entry) {
    if (tracking_) dirty_[entry / 64] |= std::uint64_t{1} << entry % 64;
  }
  bool is_dirty(std::size_t entry) const { return tracking_ && (dirty_[entry / 64] >> entry % 64 & 1); }

  /// The entries that a snapshot must hold, which are clean from then on. Jobs that never take one do not pay for
  /// marks: until the first, every entry counts as changed.
  std::vector<std::uint32_t> take_dirty(SnapshotScope scope, std::size_t entries);

  /// True once the table has doubled, or has been used enough to pay for a sweep.
  bool sweep_due(std::size_t entries) const;
  void swept(const Renumbering& numbers, std::size_t entries);

 private:
  bool tracking_ = false;
  std::vector<std::uint64_t> dirty_;
  std::size_t uses_ = 0;
  std::size_t survivors_ = 0;
};

/// A value for each key that a subtask owns, kept as typed objects and snapshotted by key group.
///
/// Entries are never erased one by one. Those that hold nothing are swept out together now and then.
template <class Key, class State>
class KeyedState {
 public:
  KeyedState(MemoryBudget& budget, int key_groups) : memory_(budget, "keyed state"), key_groups_(key_groups) {}

  /// Starts a batch, as `HashTable::prepare` does.
  template <class KeyAt>
  void prepare(std::size_t count, KeyAt key_at) {
    table_.prepare(count, key_at);
    ledger_.expect(size(), count);
  }

  /// The key's state, value-initialised at first. The caller may change it, so it becomes dirty.
  [[gnu::always_inline]] std::pair<Key, State>& at(std::size_t row, const Key& key) {
    auto* entry = table_.find(row, key);
    if (!entry) [[unlikely]] {
      entry = &table_.insert(row, key, State{});
    }
    ledger_.mark(number_of(*entry));
    return *entry;
  }

  /// Entries keep their numbers until a sweep.
  std::uint32_t number_of(const std::pair<Key, State>& entry) { return &entry - table_.entries().data(); }
  std::span<std::pair<Key, State>> entries() { return table_.entries(); }
  std::size_t size() { return table_.entries().size(); }
  StateLedger& ledger() { return ledger_; }

  /// Removes the entries for which `is_spent(entry)`, once a snapshot has recorded that they are.
  template <class IsSpent>
  Renumbering sweep(IsSpent is_spent) {
    Renumbering numbers =
        table_.remove_if([&](Entry& entry) { return is_spent(entry) && !ledger_.is_dirty(number_of(entry)); });
    ledger_.swept(numbers, size());
    return numbers;
  }

  /// Ends a batch by charging the budget, also for what is held besides.
  void settle(std::size_t besides = 0) { memory_.require(table_.bytes() + besides); }
  std::size_t bytes() const { return memory_.bytes(); }

  void clear() {
    table_.clear();
    ledger_ = {};
  }

  void snapshot(SnapshotScope scope, Snapshot& snapshot) {
    std::vector<ByteWriter> groups(key_groups_);
    for (const std::uint32_t number : ledger_.take_dirty(scope, size())) {
      const Entry& entry = table_.entries()[number];
      Shape<Entry>::encode(entry, groups[hash_range(weir::hash(entry.first), key_groups_)]);
    }
    add_key_groups(groups, snapshot);
  }

  [[gnu::cold]] void restore(std::span<const StatePiece> pieces) {
    for (const StatePiece& piece : pieces) {
      for (ByteReader in(piece.bytes); !in.at_end();) {
        Entry entry = Shape<Entry>::decode(in);
        prepare(1, [&](std::size_t) -> const Key& { return entry.first; });
        at(0, entry.first).second = std::move(entry.second);
      }
      settle();
    }
  }

 private:
  using Entry = HashTable<Key, State>::Entry;

  HashTable<Key, State> table_;
  StateLedger ledger_;
  Reservation memory_;
  std::uint32_t key_groups_;
};

}  // namespace weir::detail
