#pragma once

#include <stop_token>

#include "runtime/stream_job.h"
#include "weir/options.h"

namespace weir::detail {

/// Runs a job in streaming mode from its saved state, and commits its sinks. With checkpoints, it starts again when
/// writing one or committing fails for a passing reason. Throws `Suspended` if the job was.
Outcome run_streaming(const StreamJob& job, Host& host, const Options& options, const std::stop_token& cancel);

}  // namespace weir::detail
