#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "codec/evolution.h"
#include "state/checkpoint_folder.h"
#include "weir/detail/runtime/logic.h"

namespace weir::detail {

/// An operator of a job that keeps something in snapshots.
struct StatefulOperator {
  int node;
  /// Empty if its name is not its alone.
  std::string id;
  std::string anonymous_kind;
  /// Its name and place, for messages.
  std::string label;
  int parallelism;
  int key_groups;
  const Logic* logic;
};

/// What one operator starts from, and how that turns into its present types.
struct Inheritance {
  struct State {
    Folder folder;
    SavedState saved;
    Conversion convert_key;
    Conversion convert_value;

    bool is_converted() const { return convert_key || convert_value; }
    void read(HashRange range, const std::function<void(std::string_view key, std::string_view value)>& use) const;
    std::vector<StatePiece> pieces(const SavedPieces& share) const;
  };

  const State* find(StateKind kind) const;

  /// The converted pieces of all subtasks.
  std::vector<StatePiece> pieces(StateKind kind) const;
  std::vector<std::string> values(StateKind kind) const;

  /// As it was.
  int parallelism = 0;
  std::map<StateKind, State> states{};
};

/// Throws unless each can be told from the others.
void require_ids(std::span<const StatefulOperator> operators);

/// Gives each operator its saved state, less those that are `dropped`. Throws if a state is left over, if it is unclear
/// whose one is, or if one cannot be converted.
std::vector<Inheritance> inherit(std::span<const StatefulOperator> operators, const Saved& saved,
                                 std::span<const std::string> dropped);

/// Computes the operator's seed into files in the folder.
Inheritance::State sow(const StatefulOperator& taker, const Folder& folder, std::size_t memory);

}  // namespace weir::detail
