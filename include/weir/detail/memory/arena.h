#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace weir::detail {

/// Holds copies of text at fixed addresses until it is cleared.
class Arena {
 public:
  std::string_view keep(std::string_view text);

  /// Keeps the newest block for reuse.
  void clear();

 private:
  std::vector<std::unique_ptr<char[]>> blocks_;
  std::span<char> newest_;
  std::size_t used_ = 0;
};

}  // namespace weir::detail
