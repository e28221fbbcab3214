#include "base/descriptor.h"

#include <poll.h>
#include <sys/eventfd.h>

#include <array>

#include "base/errors.h"

namespace weir::detail {

bool wait_for_descriptor(int fd, short events, const std::stop_token& stop, int timeout_ms) {
  const Descriptor wake(::eventfd(0, EFD_CLOEXEC));
  if (!wake) fail_system(errno, "wait for", "input");
  const std::stop_callback on_stop(stop, [&] { ::eventfd_write(wake.get(), 1); });
  std::array watched{pollfd{fd, events, 0}, pollfd{wake.get(), POLLIN, 0}};
  if (uninterrupted([&] { return ::poll(watched.data(), watched.size(), timeout_ms); }) < 0) {
    fail_system(errno, "wait for", "input");
  }
  if (stop.stop_requested()) throw Cancelled();
  return watched[0].revents != 0;
}

}  // namespace weir::detail
