#pragma once

#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "weir/time.h"

namespace weir::detail {

/// The progress of several splits, channels or inputs together.
///
/// The slowest active one sets the watermark. Once none is active it goes as far as any has come, but to `latest` only
/// when all have finished. It never goes back.
class ProgressMerger {
 public:
  /// They start active.
  explicit ProgressMerger(int lanes = 0);

  void update(int lane, Progress progress);
  Progress of(int lane) const { return lanes_[lane]; }
  Progress merged() const { return merged_; }
  std::optional<int> slowest() const;

  /// The greatest watermark that any has had, short of finishing.
  Time furthest() const { return furthest_; }

 private:
  std::vector<Progress> lanes_;
  std::set<std::pair<Time, int>> active_;
  int idle_ = 0;
  Time furthest_ = earliest;
  Progress merged_;
};

}  // namespace weir::detail
