#pragma once

#include <span>
#include <vector>

#include "weir/detail/memory/budget.h"
#include "weir/detail/runtime/batch.h"

namespace weir::detail {

/// Holds all that a vertex's tasks wrote to one exchange, charged to the budget.
///
/// Producers write side by side without a lock. After `seal`, any thread may read.
class BlockingExchange {
 public:
  struct Block {
    int target;
    BatchPtr batch;
  };

  BlockingExchange(MemoryBudget& budget, std::string_view purpose, int producers);

  void write(int producer, int target, BatchPtr batch);
  void seal();

  /// In order of producer, and then as they were written.
  std::span<Block> blocks(int target);

 private:
  struct Producer {
    Reservation memory;
    std::vector<Block> blocks;
  };

  std::vector<Producer> producers_;
  std::vector<Block> sealed_;  // by target
};

}  // namespace weir::detail
