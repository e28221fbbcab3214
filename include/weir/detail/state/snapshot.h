#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "weir/schema.h"
#include "weir/time.h"

namespace weir::detail {

class Changes;

/// An operator has at most one state of each kind. The numbers are stored.
enum class StateKind : std::uint8_t {
  /// A table by key. The others are lists of pieces.
  keyed,
  /// How far event time has come.
  time,
  broadcast,
  /// What a user's function gives from its `snapshot()`.
  own,
  /// The records whose look-ups are in flight.
  lookups,
  /// What a source has yet to read, and what that refers to.
  splits,
  inputs,
  /// Output that becomes visible with this checkpoint.
  commits,
  /// Output that is still growing. After a restore it is committed as far as it had come.
  drafts,
};

/// A part of an operator's state, which a restore may hand to any subtask.
struct StatePiece {
  std::string bytes;
  /// A split's watermark, or a record's timestamp.
  Time time = earliest;
};

/// A run is all the processes that have worked from one checkpoint folder.
struct CheckpointId {
  std::uint64_t run = 0;
  std::uint64_t number = 0;
};

enum class SnapshotScope { changed, all };

struct Barrier {
  std::uint64_t number = 0;
  SnapshotScope scope = SnapshotScope::changed;
  /// Whether sinks must leave no drafts.
  bool seals = false;
  /// Whether the task will be given nothing more.
  bool last = false;
};

/// What a plan knows of one of an operator's states, so that a restore is checked before any task starts.
struct StateSpec {
  StateKind kind;
  const Schema& (*schema)();
  const Schema& (*key_schema)() = nullptr;
  /// Settings that give the stored values their meaning, and so must not change.
  std::string layout{};
  /// The fields that lead to the user's part of a keyed value, such as "state.value", if it can be seeded.
  const char* seed_path = nullptr;
};

/// One subtask's way to an operator's saved state, and to its next snapshot. The host provides it.
class Journal {
 public:
  /// Whether barriers come regularly, so that changes are worth following from the start.
  virtual bool is_periodic() const = 0;

  /// These belong to the next barrier, or to the one at hand. The first may block while earlier ones are written.
  virtual void keep(Changes&& changes) = 0;

  /// Replaces the subtask's pieces of this kind, except that commits add up.
  virtual void keep(StateKind kind, std::vector<StatePiece> pieces) = 0;

  /// Whether the operator starts from a saved state of this kind, even an empty one.
  virtual bool has_saved(StateKind kind) const = 0;
  virtual bool is_rescaled() const = 0;

  /// The saved pieces of all subtasks, and those that fall to this one: its own, unless the operator is rescaled.
  virtual std::vector<StatePiece> all(StateKind kind) const = 0;
  virtual std::vector<StatePiece> share(StateKind kind) const = 0;

  /// Gives the saved entries of the subtask's key groups.
  virtual void read(const std::function<void(std::string_view key, std::string_view value)>& use) const = 0;

  /// Whether the next snapshot adds to those. If not, it must hold them anew.
  virtual bool builds_on_saved() const = 0;

 protected:
  ~Journal() = default;
};

}  // namespace weir::detail
