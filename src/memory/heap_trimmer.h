#pragma once

#include <cstddef>
#include <mutex>

namespace weir::detail {

/// Batches of many sizes that come and go leave holes in the heap, which stay resident. This gives those back to the
/// system when the process has grown well past what the budget explains. Thread-safe.
class HeapTrimmer {
 public:
  explicit HeapTrimmer(std::size_t budget);

  void check();

 private:
  std::mutex mutex_;
  std::size_t slack_;

  // Resident sizes.
  std::size_t expected_;
  std::size_t after_trim_ = 0;
};

}  // namespace weir::detail
