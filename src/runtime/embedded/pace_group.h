#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <optional>

#include "weir/detail/runtime/watermarks.h"

namespace weir::detail {

/// Keeps the source subtasks of one pipelined region in step. None needs the others to be past its own position, so the
/// slowest always runs.
class PaceGroup {
 public:
  /// Before any runs. A member holds nobody back until it has said where it is.
  Pace& join(std::shared_ptr<Doorbell> bell) { return members_.emplace_back(*this, std::move(bell)); }

 private:
  struct Member final : Pace {
    Member(PaceGroup& group, std::shared_ptr<Doorbell> bell) : group(group), bell(std::move(bell)) {}
    bool must_wait(Position own, Position needed) override;

    PaceGroup& group;
    std::shared_ptr<Doorbell> bell;
    Position position{latest, latest};
    std::optional<Position> awaited;
  };

  std::mutex mutex_;
  std::deque<Member> members_;
};

}  // namespace weir::detail
