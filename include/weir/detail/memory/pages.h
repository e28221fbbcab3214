#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace weir::detail {

/// Large blocks come straight from the kernel, on huge pages if it has them, and go back to it when freed.
void* allocate_pages(std::size_t bytes);
void free_pages(void* block, std::size_t bytes) noexcept;

/// Gives back what lies past the first `kept` bytes of a large block. It stays allocated.
void release_pages(void* block, std::size_t bytes, std::size_t kept) noexcept;

inline constexpr std::size_t cache_line = 64;
inline constexpr std::size_t huge_page = 2 << 20;

/// Starts to fetch the last item, or where it would be. An address before the first is harmless.
template <class T>
void prefetch_back(const std::vector<T>& items) {
  const auto end = std::bit_cast<std::uintptr_t>(items.data() + items.size());
  __builtin_prefetch(std::bit_cast<const void*>(end - sizeof(T)));
  __builtin_prefetch(std::bit_cast<const void*>(end));
}

template <class T>
struct PageAllocator {
  static_assert(alignof(T) <= cache_line);
  using value_type = T;

  PageAllocator() = default;
  template <class Other>
  explicit PageAllocator(PageAllocator<Other>) {}

  T* allocate(std::size_t count) { return static_cast<T*>(allocate_pages(count * sizeof(T))); }
  void deallocate(T* block, std::size_t count) noexcept { free_pages(block, count * sizeof(T)); }
  bool operator==(const PageAllocator&) const = default;
};

/// For tables that are probed at random, where small pages would miss the TLB.
template <class T>
using PageVector = std::vector<T, PageAllocator<T>>;

}  // namespace weir::detail
