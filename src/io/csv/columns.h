#pragma once

#include <string>
#include <vector>

#include "weir/csv.h"
#include "weir/schema.h"

namespace weir::detail {

/// The columns of a row type, with nested fields flattened.
struct Columns {
  explicit Columns(const Schema& row);

  /// Such as "place.latitude", or "x.0" in an array. Empty for the parts of a pair or tuple.
  std::vector<std::string> names;
  bool all_named = true;
  bool all_optional = true;
};

/// Throws for a separator that could be part of a value.
void check(const CsvOptions& options);

}  // namespace weir::detail
