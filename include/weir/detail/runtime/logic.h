#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "weir/detail/runtime/committer.h"
#include "weir/detail/runtime/operator.h"

namespace weir::detail {

/// Hashes the key of every record of a batch. Each task has its own.
class KeyHasher {
 public:
  virtual ~KeyHasher() = default;

  /// `caller` takes the blame if a key selector throws.
  virtual void hash(Batch& batch, std::uint64_t* hashes, Operator& caller) = 0;
};

/// Places keys other than by their hash. Tasks share one.
class Router {
 public:
  virtual ~Router() = default;

  virtual void route(RawRecords keys, std::uint32_t* partitions, Operator& caller) const = 0;
};

struct Upgrade;

using OperatorFactory = std::function<std::unique_ptr<Operator>(const Placement&)>;

/// The typed half of a node or shuffle, which the planner carries without looking. Tasks call it concurrently.
struct Logic {
  /// Null if records pass as they are.
  OperatorFactory make{};

  /// Of the records that come out, if they may cross an exchange.
  const RecordType* type = nullptr;

  std::function<std::unique_ptr<KeyHasher>()> make_hasher{};
  std::shared_ptr<Committer> committer{};

  /// Operators that follow the one from `make`, as part of the same node.
  std::vector<OperatorFactory> then{};

  /// For the shuffle of a sort: places keys straight into the sections of the partitions.
  std::shared_ptr<const Router> sections{};

  /// Whether its output for a port's records is that for any shares of them, put together. A filter's is, and so is an
  /// inner join's for either side.
  std::array<bool, 2> divisible{};

  /// Whether the operator from `make` is a `KeyByKey`.
  bool keyed_state = false;

  /// Whether it may emit a record after the `push` that brought it has returned.
  bool delays_records = false;

  /// What it keeps in a snapshot.
  std::vector<StateSpec> states{};

  /// Throws unless a source may go on from these saved pieces. If forced, it overlooks what may be harmless.
  std::function<void(std::span<const std::string> inputs, std::span<const std::string> splits, bool forced)>
      check_inputs{};

  /// Whether a source has a position to go back to.
  enum class Replay { possible, never, only_after_end } replay = Replay::possible;

  /// Takes its place in streaming mode.
  std::shared_ptr<const Logic> when_streaming{};

  /// Users' additions to a restore.
  std::shared_ptr<const Upgrade> upgrade{};
};

/// Gives each task an `Op` made from its placement and copies of `arguments`.
template <class Op, class... Arguments>
OperatorFactory factory(Arguments... arguments) {
  return [... arguments = std::move(arguments)](const Placement& placement) -> std::unique_ptr<Operator> {
    return std::make_unique<Op>(placement, arguments...);
  };
}

}  // namespace weir::detail
