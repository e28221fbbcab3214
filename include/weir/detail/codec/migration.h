#pragma once

#include <functional>

#include "weir/detail/codec/bytes.h"
#include "weir/schema.h"

namespace weir::detail {

/// A user's way to turn a stored value of one type into another.
struct Migration {
  Schema from;
  Schema to;
  std::function<void(ByteReader& in, ByteWriter& out)> convert;
};

}  // namespace weir::detail
