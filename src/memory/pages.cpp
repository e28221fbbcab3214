#include "weir/detail/memory/pages.h"

#include <sys/mman.h>

#include <bit>
#include <cstdint>
#include <new>

namespace weir::detail {
namespace {

std::size_t round_up(std::size_t bytes) { return (bytes + huge_page - 1) / huge_page * huge_page; }

}  // namespace

void* allocate_pages(std::size_t bytes) {
  if (bytes < huge_page) return ::operator new(bytes, std::align_val_t{cache_line});

  // Only an aligned range can become huge pages, so map one too many and trim both ends.
  const std::size_t size = round_up(bytes);
  void* mapped = ::mmap(nullptr, size + huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  const auto address = std::bit_cast<std::uintptr_t>(mapped);
  const std::size_t before = round_up(address) - address;
  char* block = static_cast<char*>(mapped) + before;
  if (before > 0) ::munmap(mapped, before);
  ::munmap(block + size, huge_page - before);
  ::madvise(block, size, MADV_HUGEPAGE);
  return block;
}

void release_pages(void* block, std::size_t bytes, std::size_t kept) noexcept {
  if (bytes >= huge_page && round_up(kept) < bytes)
    ::madvise(static_cast<char*>(block) + round_up(kept), round_up(bytes) - round_up(kept), MADV_DONTNEED);
}

void free_pages(void* block, std::size_t bytes) noexcept {
  if (bytes < huge_page) {
    ::operator delete(block, std::align_val_t{cache_line});
  } else {
    ::munmap(block, round_up(bytes));
  }
}

}  // namespace weir::detail
