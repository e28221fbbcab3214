#pragma once

#include <memory>
#include <optional>

#include "weir/time.h"

namespace weir::detail {

/// Wakes a task that waits. Any thread may ring, and a ring is kept until the next wait.
class Doorbell {
 public:
  Doorbell();
  ~Doorbell();

  void ring();

  /// Also returns once `fd`, if it is not -1, can be read. It may return early, so that a change of the clock is seen.
  void wait(std::optional<Duration> timeout, int fd = -1);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace weir::detail
