#pragma once

#include <stop_token>

namespace weir {

/// Which of an operator's parallel copies is running.
struct TaskInfo {
  /// The subtask of a `Stream` operator, or the partition of a `Dataset`, from 0.
  int index = 0;
  int parallelism = 1;

  /// Requested when the job is cancelled or another task fails. A function that blocks should watch it.
  std::stop_token stop{};
};

}  // namespace weir
