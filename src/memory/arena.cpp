#include "weir/detail/memory/arena.h"

#include <algorithm>
#include <utility>

namespace weir::detail {

Arena::Arena() = default;
Arena::Arena(Arena&&) noexcept = default;
Arena& Arena::operator=(Arena&&) noexcept = default;
Arena::~Arena() = default;

std::string_view Arena::keep(std::string_view text) {
  if (text.size() > newest_.size() - used_) {
    // Each block adds a quarter, so that little is left unused in a batch that is stored.
    const std::size_t size = std::max({text.size(), std::exchange(next_block_, 0), bytes_ / 4, std::size_t{512}});
    newest_ = {static_cast<char*>(blocks_.emplace_back(size, 1).get()), size};
    used_ = 0;
  }
  char* copy = newest_.data() + used_;
  used_ += text.copy(copy, text.size());
  bytes_ += text.size();
  return {copy, text.size()};
}

void Arena::clear() {
  if (blocks_.size() > 1) {
    expect(bytes_);
    blocks_.clear();
    newest_ = {};
  }
  used_ = bytes_ = 0;
}

}  // namespace weir::detail
