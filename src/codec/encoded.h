#pragma once

#include <span>
#include <string>
#include <string_view>

#include "weir/detail/codec/bytes.h"
#include "weir/schema.h"

/// What can be done with an encoded value, given only its schema.
namespace weir::detail {

/// Reads past one value, and returns its bytes.
std::string_view take_value(const Schema& schema, ByteReader& in);

bool has_floats(const Schema& schema);

/// Gives equal keys equal bytes: one zero, and one NaN.
void make_canonical(const Schema& schema, std::span<char> value);

/// Writes `base` as the `patches`, which lie end to end, leave it. docs/checkpoint-format.md says what a patch holds.
void apply_patches(const Schema& schema, std::string_view base, std::string_view patches, ByteWriter& out);

std::string encode_schema(const Schema& schema);
Schema decode_schema(std::string_view bytes);

}  // namespace weir::detail
