#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "weir/detail/operators/lines.h"
#include "weir/detail/runtime/logic.h"
#include "weir/file_system.h"
#include "weir/options.h"

namespace weir::detail {

/// `text_sink` for a streaming job: each subtask writes one part after another, and checkpoints commit them.
Logic rolling_sink(std::shared_ptr<FileSystem> files, const std::string& folder, std::uint64_t run, LineFormat format,
                   std::string header, RollOptions options);

}  // namespace weir::detail
