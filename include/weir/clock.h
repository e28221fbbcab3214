#pragma once

#include <chrono>
#include <memory>
#include <stop_token>

#include "weir/time.h"

namespace weir {

/// The engine's only source of time. Any thread may call it.
class Clock {
 public:
  virtual ~Clock() = default;

  virtual std::chrono::steady_clock::time_point now() = 0;

  /// Processing time.
  virtual Timestamp wall_time() = 0;

  /// Returns early once `stop` is requested.
  virtual void sleep_for(std::chrono::nanoseconds duration, std::stop_token stop) = 0;
};

std::shared_ptr<Clock> real_clock();

}  // namespace weir
