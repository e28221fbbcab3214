#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "weir/detail/codec/bytes.h"
#include "weir/detail/memory/budget.h"
#include "weir/detail/state/hash_index.h"
#include "weir/detail/state/snapshot.h"
#include "weir/detail/state/timer_queue.h"

namespace weir::detail {

struct StateSpace;

/// What keyed state needs of its task.
struct StateHome {
  MemoryBudget& budget;
  /// Null if all of it must stay in memory.
  StateSpace* space;
  /// Null if the host takes no snapshots.
  Journal* journal;
};

/// The untyped half of `KeyedState`: what has changed, what is due when, and which entries are in memory.
///
/// Entries are never erased one by one. Those that hold nothing are swept out together now and then, and so are those
/// that go to the cold store. Until then, entries keep their numbers.
class AnyKeyedState {
 public:
  AnyKeyedState(const StateHome& home, const Schema& key_schema);
  AnyKeyedState(const AnyKeyedState&) = delete;
  virtual ~AnyKeyedState();

  virtual std::size_t size() = 0;
  std::size_t bytes() const { return memory_.bytes(); }

  bool is_spilled() const { return recall_limit_ > 0; }

  /// How many cold entries to bring in at once.
  std::size_t recall_limit() const { return recall_limit_; }

  void mark(std::size_t entry) {
    if (tracking_) touched_[entry / 64] |= std::uint64_t{1} << entry % 64;
  }

  /// Brings the next sweep nearer.
  void add_uses(std::size_t count) { uses_ += count; }

  /// Ends a batch: sweeps and evicts if that is due, and charges the budget.
  void settle();

  /// Only charges it, so that entries keep their numbers.
  void charge();

  // For a state without a cold store or snapshots.
  void keep_first(std::size_t entries);
  void clear();

  TimerQueue& queue(TimeDomain domain) { return queues_[std::to_underlying(domain)]; }

  /// As those of the queue, but also for entries that are cold. The second may add entries.
  Time next_wake(TimeDomain domain) const;
  std::optional<TimerQueue::Item> pop_wake(TimeDomain domain, Time limit, TimerQueue::Reader& reader) {
    if (is_spilled()) [[unlikely]] {
      recall_due(domain, limit);
    }
    return queue(domain).pop(limit, reader);
  }

  void snapshot(SnapshotScope scope);
  void restore();

 protected:
  /// Before `count` look-ups.
  void expect(std::size_t count);

  /// Fills the entries from this one on, which are new, from the cold store.
  void recall_from(std::uint32_t first);

  /// The number of the key's entry, which it adds if need be.
  virtual std::uint32_t find_or_add(std::string_view key) = 0;

  /// Returns the key's hash.
  virtual std::uint64_t encode_key(std::uint32_t entry, ByteWriter& out) = 0;

  /// Returns whether it wrote a patch, which holds the changes since it was last called for the entry.
  virtual bool encode_value(std::uint32_t entry, bool may_patch, ByteWriter& out) = 0;
  virtual void decode_value(std::uint32_t entry, std::string_view value) = 0;

  /// When the entry must be woken, in each time domain. Empty for a state without time.
  virtual std::span<Time> wakes_of(std::uint32_t entry) = 0;

  /// Whether the entry is as good as none.
  virtual bool is_spent(std::uint32_t entry) = 0;

  /// Likewise for one in the cold store, unless the key is in memory too.
  virtual bool is_garbage(std::string_view key, std::string_view value) = 0;

  virtual std::size_t bytes_of(std::uint32_t entry) = 0;
  virtual std::size_t table_bytes() = 0;
  virtual void renumber_table(const Renumbering& numbers, std::size_t kept) = 0;
  virtual void clear_table() = 0;

 private:
  struct Ledger;

  bool is_due_on_disk() const;
  bool must_evict() const;
  void fold_marks();
  void sweep(bool evicting);
  std::size_t evict(std::vector<bool>& doomed);
  void discard_garbage(std::size_t evicted);
  void remove(const std::vector<bool>& doomed);
  void hand_over(bool to_cold_store);
  void save(std::uint32_t entry, bool may_patch);
  void arm(std::uint32_t entry);
  void recall_due(TimeDomain domain, Time limit);
  std::uint64_t key_of(std::uint32_t entry, ByteWriter& out);

  bool tracking_;
  std::size_t recall_limit_ = 0;
  std::vector<std::uint64_t> touched_;  // a bit for each entry, since the marks were last folded
  std::size_t uses_ = 0;
  std::array<TimerQueue, 2> queues_;
  Reservation memory_;
  std::unique_ptr<Ledger> ledger_;
};

}  // namespace weir::detail
