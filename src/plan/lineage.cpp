#include "plan/lineage.h"

#include <algorithm>

#include "base/errors.h"

namespace weir::plan {
namespace {

int checked_partitions(const Node& node, long partitions) {
  if (partitions < 1 || partitions > partition_limit) {
    detail::fail(node.name, " at ", detail::spell_site(node.site), " would have ", partitions,
                 " partitions, but a Dataset has from 1 to ", partition_limit);
  }
  return static_cast<int>(partitions);
}

/// Spark's rule: reuse the largest partitioner among the inputs, unless it is ten times too small for the data.
Partitioner default_partitioner(const std::vector<Dependency>& inputs, std::optional<int> default_parallelism) {
  int most_partitions = 0;
  std::optional<Partitioner> largest;
  for (const Dependency& input : inputs) {
    const Rdd& rdd = *input.parent;
    most_partitions = std::max(most_partitions, rdd.partitions);
    if (rdd.partitioner && (!largest || rdd.partitions > largest->partitions)) largest = rdd.partitioner;
  }
  const int fallback = default_parallelism.value_or(most_partitions);
  if (largest && (most_partitions < 10 * largest->partitions || fallback <= largest->partitions)) return *largest;
  return {fallback};
}

}  // namespace

RddPtr source_rdd(Node node, int partitions) {
  partitions = checked_partitions(node, partitions);
  return share(Rdd{std::move(node), partitions});
}

RddPtr narrow_rdd(Node node, const RddPtr& parent, bool keeps_partitioner) {
  const auto partitioner = keeps_partitioner ? parent->partitioner : std::nullopt;
  return share(Rdd{std::move(node), parent->partitions, partitioner, {{parent, Dependency::Kind::one_to_one}}});
}

RddPtr union_rdd(Node node, std::span<const RddPtr> inputs) {
  const auto common = inputs.front()->partitioner;
  const bool aligned =
      common && std::ranges::all_of(inputs, [&](const RddPtr& rdd) { return rdd->partitioner == common; });
  std::vector<Dependency> dependencies;
  long total = 0;
  for (const RddPtr& input : inputs) {
    dependencies.push_back({input, aligned ? Dependency::Kind::co_partitioned : Dependency::Kind::range});
    total += input->partitions;
  }
  const int partitions = aligned ? common->partitions : checked_partitions(node, total);
  return share(Rdd{std::move(node), partitions, aligned ? common : std::nullopt, std::move(dependencies)});
}

RddPtr keyed_rdd(Node node, std::vector<Dependency> inputs, std::optional<int> partitions,
                 std::optional<int> default_parallelism) {
  const Partitioner partitioner = partitions ? Partitioner{checked_partitions(node, *partitions)}
                                             : default_partitioner(inputs, default_parallelism);
  for (Dependency& input : inputs) {
    if (input.parent->partitioner == partitioner) input = {input.parent, Dependency::Kind::co_partitioned};
  }
  return share(Rdd{std::move(node), partitioner.partitions, partitioner, std::move(inputs)});
}

}  // namespace weir::plan
