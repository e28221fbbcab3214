#pragma once

#include "runtime/embedded/run.h"

namespace weir::detail {

inline constexpr std::size_t streaming_subtask_limit = 10'000;

/// Runs a job whose exchanges are pipelined: all subtasks at once, each on a thread of its own. Returns when no task
/// is left.
Outcome run_pipelined(Run& run, Checkpointer& checkpointer);

}  // namespace weir::detail
