#include "plan/lineage.h"

#include <algorithm>

#include "base/errors.h"

namespace weir::plan {
namespace {

using Kind = Dependency::Kind;

Rdd derived(Node node, long partitions, std::optional<Partitioner> partitioner, std::vector<Dependency> inputs) {
  const int count = checked_partitions(node, partitions);
  Rdd rdd{std::move(node), count, std::move(partitioner), std::move(inputs)};
  for (const Dependency& input : rdd.dependencies) rdd.bytes = std::max(rdd.bytes, input.parent->bytes);
  return rdd;
}

}  // namespace

std::pair<int, int> Rdd::parent_partitions(int input, int partition) const {
  const Dependency& dependency = dependencies[input];
  if (dependency.kind == Kind::coalesced) {
    const auto boundary = [&](long at) { return static_cast<int>(at * dependency.parent->partitions / partitions); };
    return {boundary(partition), boundary(partition + 1)};
  }
  if (dependency.kind == Kind::product) {
    const int width = dependencies[1].parent->partitions;
    partition = input == 0 ? partition / width : partition % width;
  }
  return {partition, partition + 1};
}

int checked_partitions(const Node& node, long partitions) {
  if (partitions < 1 || partitions > partition_limit) {
    detail::fail(node.name, " at ", detail::spell_site(node.site), " would have ", partitions,
                 " partitions, but a Dataset has from 1 to ", partition_limit);
  }
  return static_cast<int>(partitions);
}

int section_count(double bytes, int partitions) {
  constexpr double section_bytes = 1 << 20;
  // A writer fills a batch for every section of every partition, and more than this would thrash its cache.
  constexpr int most_in_all = 256;
  return static_cast<int>(
      std::clamp<double>(bytes / partitions / section_bytes, 1, std::max(most_in_all / partitions, 1)));
}

Rdd source_rdd(Node node, int partitions, double bytes) {
  Rdd rdd = derived(std::move(node), partitions, std::nullopt, {});
  rdd.bytes = bytes;
  return rdd;
}

Rdd narrow_rdd(Node node, const RddPtr& parent, bool keeps_partitioner) {
  return derived(std::move(node), parent->partitions, keeps_partitioner ? parent->partitioner : std::nullopt,
                 {{parent, Kind::one_to_one}});
}

Rdd union_rdd(Node node, std::span<const RddPtr> inputs) {
  const auto common = inputs.front()->partitioner;
  const bool aligned =
      common && std::ranges::all_of(inputs, [&](const RddPtr& rdd) { return rdd->partitioner == common; });
  std::vector<Dependency> dependencies;
  long partitions = 0;
  double bytes = 0;
  for (const RddPtr& input : inputs) {
    dependencies.push_back({input, aligned ? Kind::co_partitioned : Kind::range});
    partitions += input->partitions;
    bytes += input->bytes;
  }
  Rdd rdd = derived(std::move(node), aligned ? common->partitions : partitions, aligned ? common : std::nullopt,
                    std::move(dependencies));
  rdd.bytes = bytes;
  return rdd;
}

Rdd coalesced_rdd(Node node, const RddPtr& parent, int partitions) {
  return derived(std::move(node), std::min(partitions, parent->partitions), std::nullopt, {{parent, Kind::coalesced}});
}

Rdd cartesian_rdd(Node node, const RddPtr& left, const RddPtr& right) {
  return derived(std::move(node), long{left->partitions} * right->partitions, std::nullopt,
                 {{left, Kind::product}, {right, Kind::product}});
}

Rdd zipped_rdd(Node node, const RddPtr& left, const RddPtr& right) {
  if (left->partitions != right->partitions) {
    detail::fail("zip at ", detail::spell_site(node.site), " needs equal numbers of partitions, but has ",
                 left->partitions, " and ", right->partitions);
  }
  return derived(std::move(node), left->partitions, std::nullopt,
                 {{left, Kind::one_to_one}, {right, Kind::one_to_one}});
}

Rdd shuffled_rdd(Node node, std::vector<Dependency> inputs, Partitioner partitioner) {
  const int partitions = partitioner.partitions;
  return derived(std::move(node), partitions, std::move(partitioner), std::move(inputs));
}

Rdd keyed_rdd(Node node, std::vector<Dependency> inputs, const Partitioner& partitioner) {
  for (Dependency& input : inputs) {
    if (input.parent->partitioner == partitioner) input = {input.parent, Kind::co_partitioned};
  }
  Rdd rdd = shuffled_rdd(std::move(node), std::move(inputs), partitioner);
  if (std::ranges::all_of(rdd.dependencies, &Dependency::is_shuffle))
    rdd.sections = section_count(rdd.bytes, rdd.partitions);
  return rdd;
}

Partitioner default_partitioner(std::span<const Dependency> inputs, std::optional<int> default_parallelism) {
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

}  // namespace weir::plan
