#include "memory/region.h"

#include <utility>

#include "weir/detail/memory/pages.h"

namespace weir::detail {
namespace {

thread_local Region* current_region = nullptr;

}  // namespace

Region::Scope::Scope(Region* region) : outer_(std::exchange(current_region, region)) {}
Region::Scope::~Scope() { current_region = outer_; }

std::shared_ptr<void> Region::allocate(std::size_t bytes) {
  bytes = (bytes + cache_line - 1) / cache_line * cache_line;
  asked_ += bytes;
  if (bytes > huge_page / 8) return {};
  if (bytes > left_) {
    if (asked_ < 4 * huge_page || budget_.used() + 32 * huge_page > budget_.limit() / 2) return {};
    page_ = {allocate_pages(huge_page), [](void* page) { free_pages(page, huge_page); }};
    left_ = huge_page;
  }
  return {page_, static_cast<std::byte*>(page_.get()) + huge_page - std::exchange(left_, left_ - bytes)};
}

Block::Block(std::size_t bytes, std::size_t alignment) : alignment_{alignment} {
  if (current_region && alignment <= cache_line) page_ = current_region->allocate(bytes);
  data_ = page_ ? page_.get() : ::operator new(bytes, alignment_);
}

Block::Block(Block&& other) noexcept { *this = std::move(other); }

Block& Block::operator=(Block&& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(alignment_, other.alignment_);
  std::swap(page_, other.page_);
  return *this;
}

Block::~Block() {
  if (data_ && !page_) ::operator delete(data_, alignment_);
}

}  // namespace weir::detail
