#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <stop_token>

#include "weir/detail/runtime/doorbell.h"

namespace weir::detail {

/// Work that other threads leave for the one that drives a streaming job. It is done in order.
class Mailbox {
 public:
  using Letter = std::move_only_function<void()>;

  Mailbox(Doorbell& bell, std::size_t byte_limit) : bell_(bell), byte_limit_(byte_limit) {}

  /// One that holds `bytes` waits while the limit is reached, and throws `Cancelled` if `stop` comes first.
  void post(Letter letter, std::size_t bytes = 0, const std::stop_token& stop = {});

  /// Does the next, and returns false if there is none.
  bool deliver();

 private:
  Doorbell& bell_;
  std::size_t byte_limit_;
  std::mutex mutex_;
  std::condition_variable_any has_room_;
  std::deque<std::pair<Letter, std::size_t>> letters_;
  std::size_t bytes_ = 0;
};

}  // namespace weir::detail
