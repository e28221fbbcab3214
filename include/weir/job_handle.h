#pragma once

#include <memory>
#include <string>

#include "weir/metrics.h"

namespace weir {

namespace detail {
class BackgroundJob;
}

/// A stream job that runs in the background. Any thread may call these, except that the job's own must not wait.
class [[nodiscard]] JobHandle {
 public:
  explicit JobHandle(std::unique_ptr<detail::BackgroundJob> job);
  JobHandle(JobHandle&&) noexcept;
  JobHandle& operator=(JobHandle&&) noexcept;

  /// Stops the job, or suspends it if it has checkpoints, and joins all its threads. It cancels a job that takes over
  /// five seconds to stop, or a minute to suspend. A failure that nobody has waited for is logged.
  ~JobHandle();

  /// Asks it to end well. Sources that have no end stop reading, an `Inlet` after what it has accepted, and bounded
  /// ones read on. Then windows and timers fire, and sinks commit.
  void stop();

  /// Commits the output so far, writes a savepoint into a new folder in `folder`, and returns its path. The job goes
  /// on, even if this throws.
  std::string savepoint(const std::string& folder);

  /// Ends the job where it is, with its windows open, and waits for that. Returns the path of the savepoint if a folder
  /// is given, and else of the last checkpoint.
  std::string suspend(const std::string& folder = "");

  /// Likewise, but first all sources stop reading, and all windows and timers fire. That is for a job that is retired.
  std::string drain(const std::string& folder = "");

  /// Asks it to end at once, with nothing more committed.
  void cancel();

  /// Waits for the end, and throws the job's failure, or `Cancelled`.
  void wait();

  /// Likewise, but returns false if the job is still running after `timeout`.
  bool wait_for(Duration timeout);

  JobMetrics metrics() const;

 private:
  std::unique_ptr<detail::BackgroundJob> job_;
};

}  // namespace weir
