#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "weir/detail/operators/lines.h"
#include "weir/detail/runtime/logic.h"
#include "weir/file_system.h"

namespace weir::detail {

/// Each task writes one part into a hidden folder named after `run`, and the committer moves them all into `folder`.
/// Each part starts with `header`.
Logic text_sink(std::shared_ptr<FileSystem> files, const std::string& folder, std::uint64_t run, LineFormat format,
                std::string header);

Logic print_sink(LineFormat format);

}  // namespace weir::detail
