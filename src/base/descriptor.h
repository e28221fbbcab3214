#pragma once

#include <unistd.h>

#include <cerrno>
#include <stop_token>
#include <utility>

namespace weir::detail {

/// Owns a file descriptor, or -1.
class Descriptor {
 public:
  explicit Descriptor(int fd) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(other.release()) {}
  ~Descriptor() {
    if (fd_ >= 0) ::close(fd_);
  }

  int get() const { return fd_; }
  int release() { return std::exchange(fd_, -1); }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_;
};

/// Repeats a system call that a signal interrupts.
template <class Call>
auto uninterrupted(Call call) {
  for (;;) {
    const auto result = call();
    if (result >= 0 || errno != EINTR) return result;
  }
}

/// Sleeps until `fd` has one of the `poll` events, and says whether that came before the time-out (-1 for none).
/// Throws `Cancelled` once `stop` is requested.
bool wait_for_descriptor(int fd, short events, const std::stop_token& stop, int timeout_ms = -1);

}  // namespace weir::detail
