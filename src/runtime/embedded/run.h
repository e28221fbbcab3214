#pragma once

#include <exception>
#include <functional>
#include <mutex>
#include <stop_token>

#include "runtime/job.h"

namespace weir::detail {

struct Services {
  Storage& storage;
  FileSystem& files;
  Clock& clock;
  bool force_encoding;
};

/// What the tasks of one running job share: its stop signal and its first failure.
class Run {
 public:
  Run(const Job& job, const Services& services) : job_(job), services_(services) {}

  const Job& job() const { return job_; }
  const Services& services() const { return services_; }

  std::stop_token stop_token() const { return stop_.get_token(); }
  bool stopped() const { return stop_.stop_requested(); }

  /// Stops the job. Only the first failure is kept: the others follow from it.
  void fail(std::exception_ptr failure);
  std::exception_ptr failure();
  void throw_if_failed();

  /// Opens a task, hands it to `drive`, and says whether that went well. What goes wrong fails the job, unless `excuse`
  /// accepts it. The task is gone on return.
  bool run_task(int vertex, TaskContext& context, const std::function<void(Task&)>& drive,
                const std::function<bool(const std::exception_ptr&)>& excuse) noexcept;

  TaskContext context_for(int vertex, int index, Output& output) const;

  /// Every batch that leaves a task passes here.
  BatchPtr transport(int exchange, BatchPtr batch) const;

  std::shared_ptr<BlockSet> new_blocks(int exchange) const;

 private:
  const Job& job_;
  Services services_;
  std::stop_source stop_;
  std::mutex mutex_;
  std::exception_ptr failure_;
};

}  // namespace weir::detail
