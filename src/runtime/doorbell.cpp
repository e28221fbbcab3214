#include "weir/detail/runtime/doorbell.h"

#include <poll.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <array>
#include <condition_variable>
#include <mutex>

#include "base/descriptor.h"
#include "base/errors.h"

namespace weir::detail {

struct Doorbell::State {
  std::mutex mutex;
  std::condition_variable changed;
  bool rung = false;

  /// Only a task that waits for a descriptor spends one on its bell.
  std::optional<Descriptor> event;
};

Doorbell::Doorbell() : state_(std::make_unique<State>()) {}
Doorbell::~Doorbell() = default;

void Doorbell::ring() {
  std::unique_lock lock(state_->mutex);
  if (std::exchange(state_->rung, true)) return;
  if (state_->event) ::eventfd_write(state_->event->get(), 1);
  lock.unlock();
  state_->changed.notify_one();
}

void Doorbell::wait(std::optional<Duration> timeout, int fd) {
  if (timeout) timeout = std::clamp(*timeout, Duration(0), Duration(100));
  std::unique_lock lock(state_->mutex);
  if (fd < 0) {
    const auto rung = [this] { return state_->rung; };
    timeout ? void(state_->changed.wait_for(lock, *timeout, rung)) : state_->changed.wait(lock, rung);
  } else if (!state_->rung) {
    if (!state_->event && !state_->event.emplace(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)))
      fail_system(errno, "wait for", "input");
    std::array watched{pollfd{fd, POLLIN, 0}, pollfd{state_->event->get(), POLLIN, 0}};
    lock.unlock();
    const int millis = timeout ? static_cast<int>(timeout->count()) : -1;
    if (uninterrupted([&] { return ::poll(watched.data(), watched.size(), millis); }) < 0)
      fail_system(errno, "wait for", "input");
    lock.lock();
  }
  if (eventfd_t count = 0; std::exchange(state_->rung, false) && state_->event)
    ::eventfd_read(state_->event->get(), &count);
}

}  // namespace weir::detail
