#pragma once

#include <algorithm>
#include <optional>

#include "weir/options.h"

namespace weir::detail {

/// The pauses between restarts, which double.
class Backoff {
 public:
  explicit Backoff(const RestartOptions& options) : options_(options) {}

  bool is_exhausted() const { return restarts_ >= options_.attempts; }

  Duration next_pause() {
    pause_ = std::min(restarts_++ == 0 ? options_.first_delay : 2 * pause_, options_.longest_delay);
    return pause_;
  }

  /// Failures are forgotten after a good stretch, in which a checkpoint has completed.
  void note_stretch(std::chrono::nanoseconds length, bool had_checkpoint) {
    if (had_checkpoint && length >= std::chrono::minutes(1)) restarts_ = 0;
  }

 private:
  RestartOptions options_;
  int restarts_ = 0;
  Duration pause_{};
};

}  // namespace weir::detail
