#pragma once

#include "io/line_parser.h"
#include "weir/detail/runtime/logic.h"
#include "weir/options.h"

namespace weir::detail {

/// How a file source's bytes are shared among its copies. A line belongs to the split that it starts in.
enum class Dealing {
  /// Each gets one stretch of the files laid end to end, so partitions keep the order of the lines.
  stretches,

  /// They take turns at small chunks, so all move through the files together.
  turns,
};

OperatorFactory file_source(Listing listing, Dealing dealing, TextOptions options, LineParserFactory parser);

}  // namespace weir::detail
