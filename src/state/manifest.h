#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "state/segment.h"
#include "weir/detail/state/snapshot.h"

/// What a checkpoint or savepoint holds. The encoding of these structs is the stored format, so a change to any needs a
/// new `format_version`, and a reader for the old one.
namespace weir::detail {

inline constexpr std::uint32_t format_version = 1;

/// The pieces of one subtask. Large ones lie in a segment, which later checkpoints share for as long as they stand.
struct SavedPieces {
  std::uint32_t subtask = 0;
  std::vector<StatePiece> pieces{};
  std::optional<Segment> segment{};
};

struct SavedState {
  StateKind kind;
  /// Encoded. Only keyed state has the first.
  std::string key_schema;
  std::string schema;
  std::string layout;
  /// Oldest first.
  std::vector<Segment> table{};
  std::vector<SavedPieces> shares{};
};

struct SavedOperator {
  std::string id;
  /// Set if the id is only this and a number.
  std::string anonymous_kind;
  std::uint32_t parallelism = 1;
  std::vector<SavedState> states{};

  SavedState* find(StateKind kind);
  const SavedState* find(StateKind kind) const;
};

struct Manifest {
  std::string job;
  CheckpointId id{};
  Timestamp taken{};
  /// Where each earlier run that this one continues was left.
  std::vector<CheckpointId> ancestors{};
  /// The path that the run started from, and the states that it left behind.
  std::string restored_from{};
  std::vector<std::string> dropped{};
  /// Every task had ended, and so time had run out. If `drained`, that was by request, with input left.
  bool finished = false;
  bool drained = false;
  std::vector<SavedOperator> operators{};

  /// Those of its tables and of its pieces.
  std::vector<Segment> segments() const;
};

/// Replaces the file at once and for good, after syncing the folder's other names.
void write_manifest(const Folder& folder, const std::string& name, const Manifest& manifest);

/// Throws `Damaged` if the file is.
Manifest read_manifest(const Folder& folder, const std::string& name);

/// Moves the pieces to a segment.
void store_apart(SavedPieces& share, const Folder& folder, std::string name);
std::vector<StatePiece> load_pieces(const SavedPieces& share, const Folder& folder);

/// The bytes of the pieces of all subtasks.
std::vector<std::string> load_values(const SavedState* state, const Folder& folder);

std::string_view name_of(StateKind kind);

}  // namespace weir::detail
