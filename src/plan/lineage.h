#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "plan/node.h"

namespace weir::plan {

inline constexpr int partition_limit = 10'000'000;

/// Places a key by its hash. Two are equal if their counts are.
struct Partitioner {
  int partitions;
  bool operator==(const Partitioner&) const = default;
};

struct Rdd;
using RddPtr = std::shared_ptr<Rdd>;

struct Dependency {
  enum class Kind {
    one_to_one,      ///< Partition i is made from the parent's partition i.
    co_partitioned,  ///< Likewise, where a shuffle would be needed if the parent's keys were not in place already.
    range,           ///< The parent's partitions follow those of the dependencies before it.
    shuffle,
  };

  RddPtr parent;
  Kind kind;

  /// How a shuffle hashes and combines its records.
  std::shared_ptr<const detail::Logic> logic{};

  bool is_shuffle() const { return kind == Kind::shuffle; }
};

struct Rdd : Node {
  int partitions = 1;
  std::optional<Partitioner> partitioner{};
  std::vector<Dependency> dependencies{};
};

RddPtr source_rdd(Node node, int partitions);

RddPtr narrow_rdd(Node node, const RddPtr& parent, bool keeps_partitioner);

/// Joins up equal partitions if all inputs have one partitioner, and otherwise lists theirs one after another.
RddPtr union_rdd(Node node, std::span<const RddPtr> inputs);

/// An RDD that needs each key in one partition. Of `inputs`, which come as shuffles, those already so placed turn
/// narrow.
RddPtr keyed_rdd(Node node, std::vector<Dependency> inputs, std::optional<int> partitions,
                 std::optional<int> default_parallelism);

}  // namespace weir::plan
