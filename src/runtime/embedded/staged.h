#pragma once

#include "runtime/embedded/run.h"
#include "runtime/embedded/threads.h"

namespace weir::detail {

/// Runs a job whose exchanges are blocking: each vertex's tasks go to the pool once its parents are complete.
/// Output that is already stored is not computed again, and a task that fails for a passing reason is. Returns when no
/// task is left.
Outcome run_staged(Run& run, ThreadPool& pool);

}  // namespace weir::detail
