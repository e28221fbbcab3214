#pragma once

#include <memory>
#include <vector>

#include "runtime/embedded/subtask.h"

namespace weir::detail {

/// Runs a streaming job on the calling thread, and only during a call, so that a test can be exact.
class SteppedRun {
 public:
  SteppedRun(const Job& job, const Services& services);

  /// Runs until no task has anything to do. Returns true once all are done.
  bool settle();

 private:
  bool run_task(std::size_t at);

  Run run_;
  Subtasks subtasks_;
  std::vector<std::unique_ptr<Task>> tasks_;  // null once done
};

}  // namespace weir::detail
