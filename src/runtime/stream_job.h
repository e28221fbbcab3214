#pragma once

#include <memory>

#include "plan/stream_plan.h"
#include "runtime/job.h"

namespace weir::detail {

/// The job that runs a stream plan. A sink that makes no operator sends its records back to the program.
std::unique_ptr<Job> make_stream_job(plan::StreamPlan plan);

}  // namespace weir::detail
