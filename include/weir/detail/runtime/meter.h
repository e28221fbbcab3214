#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <string>

#include "weir/time.h"

namespace weir::detail {

/// What one subtask of a stream operator has done. Its task writes, and any thread may read.
struct Meter {
  class Counter {
   public:
    /// With one writer, this needs no locked instruction.
    void add(std::uint64_t count) { value_.store(value() + count, std::memory_order_relaxed); }
    std::uint64_t value() const { return value_.load(std::memory_order_relaxed); }
    void reset() { value_ = 0; }

   private:
    std::atomic<std::uint64_t> value_ = 0;
  };

  Counter records_in;
  Counter records_out;
  Counter late;
  Counter failed;
  Counter future;

  std::atomic<Time> watermark = earliest;
  std::atomic<bool> idle = false;
  std::atomic<Time> largest_jump = 0;

  /// Guards the name of the split with the least watermark.
  mutable std::mutex mutex;
  std::string slowest_split;
};

}  // namespace weir::detail
