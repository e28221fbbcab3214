#pragma once

#include "io/line_parser.h"
#include "weir/detail/runtime/logic.h"
#include "weir/options.h"

namespace weir::detail {

/// Each task gets one stretch of the files laid end to end, so partitions keep the order of the lines. A line belongs
/// to the split that it starts in.
OperatorFactory file_dataset_source(Listing listing, TextOptions options, LineParserFactory parser);

/// Subtasks take turns at small chunks, so all move through the files together.
Logic file_stream_source(std::shared_ptr<FileSystem> files, Listing listing, TextOptions options,
                         LineParserFactory parser, const RecordType* type);

}  // namespace weir::detail
