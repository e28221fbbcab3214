#pragma once

#include <cstdint>
#include <vector>

#include "io/csv/columns.h"
#include "io/listing.h"
#include "weir/detail/memory/budget.h"

namespace weir::detail {

/// How one file's cells map to a row type's columns.
struct Layout {
  char separator = ',';

  /// Where the line after the header starts.
  std::uint64_t first_row = 0;

  /// For each cell of a line, its column, or the number of columns if it is not wanted.
  std::vector<std::uint32_t> column_of;
};

/// Reads the top of the file. A header may have titles above it, and other columns in any order. Throws, naming the
/// line, if what looks like a header lacks a column.
Layout find_layout(InputFile& file, const ListedFile& listed, const Columns& columns, const CsvOptions& options,
                   MemoryBudget& budget);

}  // namespace weir::detail
