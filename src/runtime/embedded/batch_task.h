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

/// Whether the failure, or the one nested in it, is a `Kind`.
template <class Kind>
bool caused_by(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const Kind&) {
    return true;
  } catch (const std::nested_exception& outer) {
    return outer.nested_ptr() && caused_by<Kind>(outer.nested_ptr());
  } catch (...) {
    return false;
  }
}

}  // namespace weir::detail
