#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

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

/// The driver's side of a sink whose output must appear whole or not at all, or of a source that holds something for a
/// run.
class Committer {
 public:
  virtual ~Committer() = default;

  /// Before any task runs.
  virtual void prepare() = 0;

  /// After every task has succeeded.
  virtual void commit() = 0;

  /// After a failure, also of `commit` or of another sink's. Takes back what this run wrote.
  virtual void abort() = 0;
};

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
};

/// Gives each task an `Op` made from its placement and copies of `arguments`.
template <class Op, class... Arguments>
OperatorFactory factory(Arguments... arguments) {
  return [... arguments = std::move(arguments)](const Placement& placement) -> std::unique_ptr<Operator> {
    return std::make_unique<Op>(placement, arguments...);
  };
}

}  // namespace weir::detail
