#include "weir/detail/state/snapshot.h"

namespace weir::detail {

void add_key_groups(std::span<ByteWriter> groups, Snapshot& snapshot) {
  for (std::uint32_t group = 0; group < groups.size(); ++group) {
    if (groups[group].size() > 0) snapshot.push_back({StatePiece::Kind::key_group, group, groups[group].take()});
  }
}

}  // namespace weir::detail
