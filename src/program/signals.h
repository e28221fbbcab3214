#pragma once

#include <array>
#include <atomic>
#include <csignal>
#include <functional>
#include <thread>

namespace weir::detail {

/// While it lives, SIGINT and SIGTERM call `cancel`, and SIGPIPE is ignored.
///
/// The signal takes its usual course, and ends the process, if `cancel` finds nothing to stop, if a second one comes,
/// or if the program is still running after a few seconds because a function is stuck.
class SignalWatch {
 public:
  explicit SignalWatch(std::function<bool()> cancel);
  SignalWatch(const SignalWatch&) = delete;
  ~SignalWatch();

  /// The signal that came, or 0.
  static int caught();

 private:
  void watch();

  std::function<bool()> cancel_;
  std::array<struct sigaction, 3> previous_{};
  std::atomic<bool> done_ = false;
  std::jthread watcher_;
};

}  // namespace weir::detail
