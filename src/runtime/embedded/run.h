#pragma once

#include <exception>
#include <mutex>
#include <stop_token>

#include "runtime/embedded/blocking_exchange.h"
#include "runtime/job.h"

namespace weir::detail {

struct Services {
  MemoryBudget& budget;
  FileSystem& files;
  Clock& clock;
  bool force_encoding;
};

/// What the tasks of one running job share: its stop signal, its first failure and its result.
class Run {
 public:
  Run(const Job& job, const Services& services);

  const Job& job() const { return job_; }
  const Services& services() const { return services_; }

  std::stop_token stop_token() const { return stop_.get_token(); }

  /// Stops the job. Only the first failure is kept: the others follow from it.
  void fail(std::exception_ptr failure);

  /// Opens a task and hands it to `drive`. Whatever goes wrong fails the job. The task is gone on return.
  void run_task(int vertex, TaskContext& context, const std::function<void(Task&)>& drive) noexcept;

  TaskContext context_for(int vertex, int index, Output& output) const;

  /// Every batch that leaves a task passes here. Returns it, unless it was part of the result.
  BatchPtr intercept(int exchange, int producer, BatchPtr batch);

  /// Once no task is running: the result, or the failure.
  std::vector<BatchPtr> outcome();

 private:
  const Job& job_;
  Services services_;
  std::stop_source stop_;
  std::mutex mutex_;
  std::exception_ptr failure_;
  BlockingExchange result_;
};

}  // namespace weir::detail
