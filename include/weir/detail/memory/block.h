#pragma once

#include <cstddef>
#include <memory>
#include <new>

namespace weir::detail {

/// Storage for a batch's records or text. Its members are out of line, since every element type would compile them
/// again.
class Block {
 public:
  Block() = default;

  /// From the `Region` that this thread is in, or else from the heap.
  Block(std::size_t bytes, std::size_t alignment);
  Block(Block&& other) noexcept;
  Block& operator=(Block&& other) noexcept;
  ~Block();

  void* get() const { return data_; }

 private:
  void* data_ = nullptr;
  std::align_val_t alignment_{};
  std::shared_ptr<void> page_;  // that it is part of, if it came from a region
};

}  // namespace weir::detail
