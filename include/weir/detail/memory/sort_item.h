#pragma once

#include <cstdint>

namespace weir::detail {

/// A record, and a number that orders it except among equals.
struct SortItem {
  std::uint64_t rank;
  void* record;
};

}  // namespace weir::detail
