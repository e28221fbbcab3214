#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <functional>
#include <thread>

namespace weir::detail {

/// While it lives, SIGINT and SIGTERM call `cancel`, SIGUSR1 calls `save`, and SIGPIPE is ignored.
///
/// The signal takes its usual course, and ends the process, if `cancel` finds nothing to stop, if a second one comes,
/// or if the program is still running after `grace` because a function is stuck.
class SignalWatch {
 public:
  SignalWatch(std::function<bool()> cancel, std::function<void()> save, std::chrono::seconds grace);
  SignalWatch(const SignalWatch&) = delete;
  ~SignalWatch();

  /// The signal that came, or 0.
  static int caught();

 private:
  void watch();

  std::function<bool()> cancel_;
  std::function<void()> save_;
  std::chrono::seconds grace_;
  std::array<struct sigaction, 4> previous_{};
  std::atomic<bool> done_ = false;
  std::jthread watcher_;
};

}  // namespace weir::detail
