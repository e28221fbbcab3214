#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "plan/node.h"
#include "weir/detail/partitioning.h"

namespace weir::detail {
class PartitionStore;
}

namespace weir::plan {

inline constexpr int partition_limit = 10'000'000;

struct Rdd;
using RddPtr = std::shared_ptr<Rdd>;

struct Dependency {
  enum class Kind {
    one_to_one,      ///< Partition i is made from the parent's partition i.
    co_partitioned,  ///< Likewise, where a shuffle would be needed if the parent's keys were not in place already.
    range,           ///< The parent's partitions follow those of the dependencies before it.
    coalesced,       ///< Each partition is made from a run of the parent's.
    product,         ///< There is a partition for each pair of the two parents' partitions.
    shuffle,         ///< By key.
    dealt,           ///< A shuffle that deals records out in turn.
  };

  RddPtr parent;
  Kind kind;

  /// Of a shuffle: how it hashes and combines its records, and what it has written so far.
  std::shared_ptr<const detail::Logic> logic{};
  std::shared_ptr<detail::PartitionStore> output{};

  bool is_shuffle() const { return kind >= Kind::shuffle; }
};

struct Rdd : Node {
  int partitions = 1;
  std::optional<Partitioner> partitioner{};
  std::vector<Dependency> dependencies{};

  /// A guess, from the sizes of its sources.
  double bytes = 0;

  /// Into how many sections its shuffles cut each partition. They are computed one after another, each small enough
  /// for the processor's cache, and nobody can tell.
  int sections = 1;

  std::shared_ptr<detail::PartitionStore> cache{};

  /// The partitions of the parent that a narrow dependency other than `range` needs for one of this RDD's.
  std::pair<int, int> parent_partitions(int input, int partition) const;
};

/// Throws, naming the node, for a count outside the limits.
int checked_partitions(const Node& node, long partitions);

int section_count(double bytes, int partitions);

Rdd source_rdd(Node node, int partitions, double bytes);

Rdd narrow_rdd(Node node, const RddPtr& parent, bool keeps_partitioner);

/// Joins up equal partitions if all inputs have one partitioner, and otherwise lists theirs one after another.
Rdd union_rdd(Node node, std::span<const RddPtr> inputs);

Rdd coalesced_rdd(Node node, const RddPtr& parent, int partitions);
Rdd cartesian_rdd(Node node, const RddPtr& left, const RddPtr& right);
Rdd zipped_rdd(Node node, const RddPtr& left, const RddPtr& right);

/// An RDD that reads its inputs through these shuffles, however they are placed now.
Rdd shuffled_rdd(Node node, std::vector<Dependency> inputs, Partitioner partitioner);

/// An RDD that needs each key in one partition. Of `inputs`, which come as shuffles, those already so placed turn
/// narrow.
Rdd keyed_rdd(Node node, std::vector<Dependency> inputs, const Partitioner& partitioner);

/// Spark's rule: reuse the largest partitioner among the inputs, unless it is ten times too small for the data.
Partitioner default_partitioner(std::span<const Dependency> inputs, std::optional<int> default_parallelism);

}  // namespace weir::plan
