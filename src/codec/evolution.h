#pragma once

#include <functional>
#include <span>
#include <string>

#include "weir/detail/codec/migration.h"

namespace weir::detail {

/// Reads a value of one schema, and writes it in another.
using Conversion = std::function<void(ByteReader& in, ByteWriter& out)>;

/// Null if the bytes need no change. Fields go by name, and new ones take their struct's defaults. Numbers may widen,
/// values become optional, and variants gain alternatives at their end. For any other change that no migration covers,
/// it throws, and names the field as a path from `root`.
Conversion plan_conversion(const Schema& from, const Schema& to, const std::string& root,
                           std::span<const Migration> migrations = {});

/// Likewise, but only for changes that leave every hash as it was.
Conversion plan_key_conversion(const Schema& from, const Schema& to);

/// The result may point into `value` or `room`.
std::string_view convert(const Conversion& conversion, std::string_view value, ByteWriter& room);

}  // namespace weir::detail
