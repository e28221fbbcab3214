#include "memory/region.h"

#include <utility>

#include "weir/detail/memory/pages.h"

namespace weir::detail {
namespace {

thread_local Region* current_region = nullptr;

}  // namespace

Region::Scope::Scope(Region* region) : outer_(std::exchange(current_region, region)) {}
Region::Scope::~Scope() { current_region = outer_; }

Block Region::allocate(std::size_t bytes) {
  bytes = (bytes + cache_line - 1) / cache_line * cache_line;
  asked_ += bytes;
  if (bytes > huge_page / 8) return {};
  if (bytes > left_) {
    if (asked_ < 4 * huge_page || budget_.used() + 32 * huge_page > budget_.limit() / 2) return {};
    page_ = {allocate_pages(huge_page), [](void* page) { free_pages(page, huge_page); }};
    left_ = huge_page;
  }
  return {static_cast<std::byte*>(page_.get()) + huge_page - std::exchange(left_, left_ - bytes), {page_}};
}

Block allocate_block(std::size_t bytes, std::size_t alignment) {
  if (current_region && alignment <= cache_line) {
    if (Block block = current_region->allocate(bytes)) return block;
  }
  return {::operator new(bytes, std::align_val_t{alignment}), {nullptr, std::align_val_t{alignment}}};
}

void FreeBlock::operator()(void* block) const noexcept {
  if (!page) ::operator delete(block, alignment);
}

}  // namespace weir::detail
