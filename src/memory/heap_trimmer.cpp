#include "memory/heap_trimmer.h"

#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

namespace weir::detail {
namespace {

std::size_t resident_bytes() {
  std::size_t mapped = 0;
  std::size_t resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * ::sysconf(_SC_PAGESIZE);
}

}  // namespace

HeapTrimmer::HeapTrimmer(std::size_t budget)
    : slack_(std::max<std::size_t>(budget / 8, 8 << 20)), expected_(resident_bytes() + budget + 2 * slack_) {}

void HeapTrimmer::check() {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || resident_bytes() <= std::max(expected_, after_trim_) + slack_) return;
  ::malloc_trim(0);
  after_trim_ = resident_bytes();
}

}  // namespace weir::detail
