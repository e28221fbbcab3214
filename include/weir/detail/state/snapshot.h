#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "weir/detail/codec/bytes.h"

namespace weir::detail {

enum class SnapshotScope { changed, all };

/// An immutable part of an operator's state, which a restore may hand to any subtask.
struct StatePiece {
  /// A `key_group` holds keys and their states, where a later piece overrides an earlier one. A `split` is input
  /// that a source has yet to read.
  enum class Kind { key_group, split };

  Kind kind;
  std::uint32_t key_group = 0;
  std::string bytes;

  /// The operator's state identity, filled in by its task.
  std::string owner{};
};

using Snapshot = std::vector<StatePiece>;

/// Adds a piece for each key group that has entries.
void add_key_groups(std::span<ByteWriter> groups, Snapshot& snapshot);

}  // namespace weir::detail
