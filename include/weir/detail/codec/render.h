#pragma once

#include "weir/detail/codec/bytes.h"
#include "weir/schema.h"

namespace weir::detail {

/// Reads one encoded value and writes it as text.
void render(const Schema& schema, ByteReader& in, ByteWriter& out);

}  // namespace weir::detail
