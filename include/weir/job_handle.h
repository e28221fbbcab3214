#pragma once

#include <memory>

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

  /// Stops the job, cancels it if that takes over five seconds, and joins all its threads. A failure that nobody has
  /// waited for is logged.
  ~JobHandle();

  /// Asks it to end well. Sources that have no end stop reading, an `Inlet` after what it has accepted, and bounded
  /// ones read on. Then windows and timers fire, and sinks commit.
  void stop();

  /// Asks it to end at once, with nothing committed.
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
