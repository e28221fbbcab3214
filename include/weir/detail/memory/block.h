#pragma once

#include <cstddef>
#include <memory>
#include <new>

namespace weir::detail {

struct FreeBlock {
  /// The page that it is part of, if it came from a `Region`.
  std::shared_ptr<void> page{};
  std::align_val_t alignment{};

  void operator()(void* block) const noexcept;
};

/// Storage for a batch's records or text.
using Block = std::unique_ptr<void, FreeBlock>;

/// From the `Region` that this thread is in, or else from the heap.
Block allocate_block(std::size_t bytes, std::size_t alignment);

}  // namespace weir::detail
