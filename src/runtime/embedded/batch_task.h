#pragma once

#include <map>
#include <vector>

#include "runtime/embedded/blocking_exchange.h"
#include "runtime/embedded/run.h"

namespace weir::detail {

using Exchanges = std::map<int, BlockingExchange>;

/// A subtask of a vertex with blocking exchanges, or one slice of it.
struct BatchTask {
  int index;
  int slice = 0;
  int slices = 1;

  /// The exchange that the slices share out. Each reads all of any other.
  int divided = 0;

  bool succeeded = false;

  /// What went wrong, if it may pass.
  std::exception_ptr excused{};

  /// By exchange.
  std::map<int, std::shared_ptr<BlockSet>> output{};

  /// Runs it on this thread.
  void run(Run& run, int vertex, const Exchanges& exchanges);
};

/// A task for each of the subtasks, or several for one whose input is far larger than the others' and can be divided.
std::vector<BatchTask> plan_tasks(const Job& job, int vertex, const std::vector<int>& subtasks,
                                  const Exchanges& exchanges, int threads);

}  // namespace weir::detail
