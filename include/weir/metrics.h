#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "weir/time.h"

namespace weir {

/// What a stream operator's subtasks have done so far, together.
struct OperatorMetrics {
  int id = 0;
  std::string name{};
  std::uint64_t records_in = 0;
  std::uint64_t records_out = 0;

  /// Those that came too late for a window or a join, whether they were dropped or went to a side output.
  std::uint64_t late_records = 0;

  /// Those whose function threw under `catching`.
  std::uint64_t failed_records = 0;

  /// The least that a subtask has sent on, not counting idle ones unless all are. Empty before the first, and
  /// `Timestamp::max()` once all have ended.
  std::optional<Timestamp> watermark{};
  bool idle = false;

  // Where event time is declared.

  /// The split that keeps the watermark from rising.
  std::string held_back_by{};

  /// Records that were further past the clock than `max_ahead`.
  std::uint64_t future_records = 0;

  /// The most that a subtask's watermark has risen at once.
  Duration largest_jump{};
};

/// Savepoints count too.
struct CheckpointMetrics {
  std::uint64_t completed = 0;
  Duration last_duration{};
  /// What the last one added.
  std::uint64_t last_bytes = 0;

  /// The subtask that the one in progress is waiting for, or else the last that the last one waited for.
  bool in_progress = false;
  std::string slowest_task{};

  /// After failures that may pass.
  std::uint64_t restarts = 0;
};

struct JobMetrics {
  std::vector<OperatorMetrics> operators{};
  CheckpointMetrics checkpoints{};

  /// The first with this name, which may leave out "Source: " or "Sink: ". Throws if there is none.
  const OperatorMetrics& operator[](std::string_view name) const;
};

}  // namespace weir
