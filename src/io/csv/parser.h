#pragma once

#include "io/line_parser.h"
#include "weir/csv.h"
#include "weir/detail/csv/read.h"

namespace weir::detail {

/// Throws at once if the options are wrong.
LineParserFactory csv_parser(CsvRows rows, CsvOptions options);

}  // namespace weir::detail
