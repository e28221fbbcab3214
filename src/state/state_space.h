#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>

#include "weir/detail/memory/budget.h"
#include "weir/file_system.h"

namespace weir::detail {

struct ColdSpace;

/// What the keyed states of a context's streaming jobs share. Thread-safe.
struct StateSpace {
  /// The rest of the budget is for batches in flight, and for changes on their way to disk.
  std::size_t hot_limit() const { return budget.limit() / (cold_stores > 0 ? 4 : 2); }
  std::size_t filter_limit() const { return budget.limit() / 8; }
  std::size_t cache_limit() const { return budget.limit() / 4; }

  MemoryBudget& budget;
  std::shared_ptr<FileSystem> files;
  std::string temp_dir;

  std::atomic<std::size_t> hot_bytes = 0;
  std::atomic<std::size_t> holders = 0;
  std::atomic<std::size_t> cold_stores = 0;

  std::mutex mutex{};
  std::weak_ptr<ColdSpace> cold{};
};

}  // namespace weir::detail
