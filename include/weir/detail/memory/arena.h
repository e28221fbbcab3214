#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "weir/detail/memory/block.h"

namespace weir::detail {

/// Holds copies of text at fixed addresses until it is cleared.
class Arena {
 public:
  Arena();
  Arena(Arena&&) noexcept;
  Arena& operator=(Arena&&) noexcept;
  ~Arena();

  std::string_view keep(std::string_view text);

  /// Sizes the first block.
  void expect(std::size_t bytes) { next_block_ = bytes + bytes / 16; }

  /// How much text it holds.
  std::size_t bytes() const { return bytes_; }

  /// Leaves it ready to hold as much again in one block.
  void clear();

 private:
  std::vector<Block> blocks_;
  std::span<char> newest_;
  std::size_t used_ = 0;
  std::size_t bytes_ = 0;
  std::size_t next_block_ = 0;
};

}  // namespace weir::detail
