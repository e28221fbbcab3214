#pragma once

#include <memory>

#include "weir/detail/memory/block.h"
#include "weir/detail/memory/budget.h"

namespace weir::detail {

/// Packs batches that are stored and freed together into huge pages, since faulting in small ones would cost more than
/// filling them. A page lasts as long as any of its blocks, so only a large writer with memory to spare gets any.
class Region {
 public:
  explicit Region(const MemoryBudget& budget) : budget_(budget) {}

  /// While it lasts, this thread's new blocks draw on the region, if that is not null.
  class Scope {
   public:
    explicit Scope(Region* region);
    Scope(const Scope&) = delete;
    ~Scope();

   private:
    Region* outer_;
  };

  /// Null if the heap should serve it.
  std::shared_ptr<void> allocate(std::size_t bytes);

 private:
  const MemoryBudget& budget_;
  std::shared_ptr<void> page_;
  std::size_t left_ = 0;
  std::size_t asked_ = 0;
};

}  // namespace weir::detail
