#include "runtime/time/progress_merger.h"

#include <algorithm>

namespace weir::detail {

ProgressMerger::ProgressMerger(int lanes) : lanes_(lanes) {
  for (int lane = 0; lane < lanes; ++lane) active_.emplace_hint(active_.end(), earliest, lane);
}

void ProgressMerger::update(int lane, Progress progress) {
  Progress& known = lanes_[lane];
  progress.watermark = std::max(progress.watermark, known.watermark);
  const bool finished = progress.watermark == latest;
  progress.idle &= !finished;
  if (progress == known) return;

  active_.erase({known.watermark, lane});
  idle_ += int{progress.idle} - int{known.idle};
  known = progress;
  if (!finished) furthest_ = std::max(furthest_, progress.watermark);
  if (!finished && !progress.idle) active_.emplace(progress.watermark, lane);

  const Time reached = !active_.empty() ? active_.begin()->first : idle_ > 0 ? furthest_ : latest;
  merged_ = {std::max(merged_.watermark, reached), active_.empty() && idle_ > 0};
}

std::optional<int> ProgressMerger::slowest() const {
  return active_.empty() ? std::nullopt : std::optional(active_.begin()->second);
}

}  // namespace weir::detail
