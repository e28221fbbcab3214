#pragma once

#include <span>

#include "weir/detail/memory/sort_item.h"

namespace weir::detail {

/// Sorts by rank, and keeps the order of equals.
void radix_sort(std::span<SortItem> items);

}  // namespace weir::detail
