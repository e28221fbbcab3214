#pragma once

#include <immintrin.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <thread>
#include <vector>

namespace bench {

using u32 = std::uint32_t;
using u64 = std::uint64_t;

inline constexpr std::size_t page_size = 4096;
inline constexpr std::size_t huge_page_size = 2 << 20;
inline constexpr u64 golden_ratio = 0x9e3779b97f4a7c15;

/// Reports errno and ends the process.
[[noreturn]] inline void fail(const char* what) {
  std::perror(what);
  _exit(1);
}

inline u64 load_8_bytes(const void* address) {
  u64 bytes = 0;
  std::memcpy(&bytes, address, sizeof bytes);
  return bytes;
}

/// Bit i tells whether byte i of the 64 at `text` passes `test`, which compares 32 bytes at once.
template <class Test>
[[gnu::always_inline]] inline u64 match_64_bytes(const char* text, Test test) {
  const auto* halves = reinterpret_cast<const __m256i*>(text);
  const u64 low = static_cast<u32>(_mm256_movemask_epi8(test(_mm256_loadu_si256(halves))));
  const u64 high = static_cast<u32>(_mm256_movemask_epi8(test(_mm256_loadu_si256(halves + 1))));
  return low | (high << 32);
}

/// Clears the lowest set bit and returns its index, or 64 if there is none.
[[gnu::always_inline]] inline u32 pop_lowest_bit(u64& bits) {
  const auto index = static_cast<u32>(_tzcnt_u64(bits));
  bits = _blsr_u64(bits);
  return index;
}

inline std::size_t offset_in(std::size_t alignment, const void* address) {
  return reinterpret_cast<std::uintptr_t>(address) % alignment;
}

/// Zeroed memory that starts on a huge page, with at least one more page mapped on either side.
inline char* map_aligned(std::size_t size, int protection) {
  const std::size_t padded_size = size + huge_page_size + 2 * page_size;
  void* mapping = mmap(nullptr, padded_size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) fail("mmap");
  return static_cast<char*>(mapping) + (huge_page_size - offset_in(huge_page_size, mapping));
}

/// Calls `work(0)` to `work(threads - 1)`, each on a thread of its own, and waits for them.
template <class Work>
void in_parallel(std::size_t threads, Work work) {
  std::vector<std::jthread> others;
  others.reserve(threads);
  for (std::size_t thread = 1; thread < threads; ++thread) others.emplace_back(work, thread);
  work(0);
}

}  // namespace bench
