#pragma once

#include <string_view>

#include "weir/detail/codec/bytes.h"
#include "weir/schema.h"

namespace weir::detail {

/// Bytes that are not UTF-8 become U+FFFD.
void write_json_text(std::string_view text, ByteWriter& out);

/// Reads one encoded value and writes it as JSON. A struct is an object, a map is an array of pairs, and a scalar that
/// JSON has no form for, such as a time or NaN, is a string.
void render_json(const Schema& schema, ByteReader& in, ByteWriter& out);

}  // namespace weir::detail
