#pragma once

#include <string_view>
#include <vector>

#include "weir/detail/csv/cell.h"
#include "weir/detail/memory/arena.h"

namespace weir::detail {

/// Cuts any line into `cells`, a byte at a time. Those with doubled quotes are rebuilt in `arena`. Returns what is
/// wrong with its quotes, or nothing.
std::string_view split_line(std::string_view line, char separator, Arena& arena, std::vector<Cell>& cells);

}  // namespace weir::detail
