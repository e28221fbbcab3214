#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>

#include "memory/heap_trimmer.h"
#include "memory/spill_file.h"
#include "state/state_space.h"
#include "weir/detail/memory/budget.h"
#include "weir/options.h"

namespace weir::detail {

class BlockSet;

/// A context's memory budget, and the disk behind it. When the budget is overdrawn, it moves the block sets that were
/// used longest ago to disk. It lives as long as any of them. Thread-safe.
class Storage : public std::enable_shared_from_this<Storage> {
 public:
  /// Needs the options' defaults filled in.
  explicit Storage(const Options& options);

  MemoryBudget& budget() { return budget_; }
  StateSpace& states() { return states_; }

  /// What one operator of one task may hold. Half of the budget is left for blocks when two such run in every task.
  std::size_t operator_limit() const { return operator_limit_; }

  std::size_t spilled_bytes() const { return spilled_bytes_; }

  /// Call it after freeing much.
  void tidy_heap() {
    if (spilled_bytes_ > 0) trimmer_.check();
  }

 private:
  friend BlockSet;

  /// Moves a set to the back of the queue for eviction. `ticket` is its place, or 0.
  void enlist(const std::shared_ptr<BlockSet>& set, std::uint64_t& ticket);
  void delist(std::uint64_t& ticket);
  void reclaim();

  MemoryBudget budget_;
  std::size_t operator_limit_;
  StateSpace states_;
  SpillFiles files_;
  HeapTrimmer trimmer_{budget_.limit()};
  std::atomic<std::size_t> spilled_bytes_ = 0;

  std::mutex mutex_;
  std::map<std::uint64_t, std::weak_ptr<BlockSet>> resident_;
  std::uint64_t last_ticket_ = 0;
};

}  // namespace weir::detail
