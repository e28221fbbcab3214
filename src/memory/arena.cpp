#include "weir/detail/memory/arena.h"

#include <algorithm>

namespace weir::detail {

std::string_view Arena::keep(std::string_view text) {
  constexpr std::size_t smallest_block = 256;
  constexpr std::size_t largest_block = 64 << 10;
  if (text.size() > newest_.size() - used_) {
    const std::size_t size = std::max(text.size(), std::clamp(2 * newest_.size(), smallest_block, largest_block));
    newest_ = {blocks_.emplace_back(std::make_unique_for_overwrite<char[]>(size)).get(), size};
    used_ = 0;
  }
  char* copy = newest_.data() + used_;
  used_ += text.copy(copy, text.size());
  return {copy, text.size()};
}

void Arena::clear() {
  if (!blocks_.empty()) blocks_.erase(blocks_.begin(), blocks_.end() - 1);
  used_ = 0;
}

}  // namespace weir::detail
