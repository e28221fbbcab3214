#include "runtime/embedded/pace_group.h"

#include <algorithm>

namespace weir::detail {

bool PaceGroup::Member::must_wait(Position own, Position needed) {
  const std::scoped_lock lock(group.mutex_);
  position = own;
  awaited = needed;
  Position least = own;
  for (const Member& member : group.members_) {
    least = {std::min(least.with_backlog, member.position.with_backlog),
             std::min(least.unless_idle, member.position.unless_idle)};
  }
  for (Member& member : group.members_) {
    if (!member.awaited || least.with_backlog < member.awaited->with_backlog ||
        least.unless_idle < member.awaited->unless_idle)
      continue;
    member.awaited.reset();
    if (&member != this) member.bell->ring();
  }
  return awaited.has_value();
}

}  // namespace weir::detail
