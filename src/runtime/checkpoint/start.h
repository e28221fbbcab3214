#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "plan/stream_graph.h"
#include "runtime/checkpoint/inheritance.h"

namespace weir::detail {

/// What a streaming job starts from. Making one changes nothing on disk.
struct Start {
  /// `own` is the newest checkpoint in the job's folder. Throws if the job must not start from what it chooses.
  Start(std::span<const StatefulOperator> operators, std::optional<Saved> own, const plan::StreamSettings& settings,
        const Options& options);

  /// The same command has run to its end before.
  bool is_finished() const { return resumes && saved->manifest.finished && !saved->manifest.drained; }

  std::optional<Saved> saved;
  /// Whether that is this run's own.
  bool resumes = false;
  /// For each operator.
  std::vector<Inheritance> inherited;
};

/// Reads and converts all that the job would start from, and says what each operator would get.
std::string check_restore(std::span<const StatefulOperator> operators, const plan::StreamSettings& settings,
                          const Options& options);

}  // namespace weir::detail
