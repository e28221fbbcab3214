#include "runtime/checkpoint/mailbox.h"

#include <utility>

#include "weir/error.h"

namespace weir::detail {

void Mailbox::post(Letter letter, std::size_t bytes, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  if (bytes > 0 && !has_room_.wait(lock, stop, [this] { return bytes_ < byte_limit_; })) throw Cancelled();
  bytes_ += bytes;
  letters_.emplace_back(std::move(letter), bytes);
  bell_.ring();
}

bool Mailbox::deliver() {
  std::unique_lock lock(mutex_);
  if (letters_.empty()) return false;
  auto [letter, bytes] = std::move(letters_.front());
  letters_.pop_front();
  lock.unlock();
  std::exchange(letter, nullptr)();
  lock.lock();
  bytes_ -= bytes;
  has_room_.notify_all();
  return true;
}

}  // namespace weir::detail
