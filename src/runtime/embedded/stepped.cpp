#include "runtime/embedded/stepped.h"

#include <algorithm>
#include <limits>

namespace weir::detail {

SteppedRun::SteppedRun(const Job& job, const Services& services) : run_(job, services) {
  // Nobody would give credit back while a producer waited for it.
  for (const SubtaskId id : list_subtasks(job))
    subtasks_.push_back(std::make_unique<Subtask>(run_, subtasks_, id, std::numeric_limits<std::size_t>::max()));
  for (const auto& subtask : subtasks_) tasks_.push_back(job.open(subtask->id().vertex, subtask->context()));
}

bool SteppedRun::settle() {
  // Every edge leads to a later task, so one pass is enough.
  for (std::size_t at = 0; at < tasks_.size(); ++at) {
    while (tasks_[at] && run_task(at)) continue;
  }
  return std::ranges::none_of(tasks_, [](const auto& task) { return task != nullptr; });
}

/// Returns whether there is more to do.
bool SteppedRun::run_task(std::size_t at) {
  Task& task = *tasks_[at];
  const Poll::Status status = subtasks_[at]->step(task).status;
  if (status == Poll::Status::done) tasks_[at].reset();
  return status != Poll::Status::idle || task.tick() <= subtasks_[at]->context().now();
}

}  // namespace weir::detail
