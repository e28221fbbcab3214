#include "weir/detail/dataset_node.h"

#include <algorithm>

#include "api/engine.h"
#include "base/errors.h"
#include "plan/lineage.h"

namespace weir::detail {
namespace {

using plan::Dependency;

Dependency shuffle_of(plan::RddPtr parent, Logic logic, Dependency::Kind kind = Dependency::Kind::shuffle) {
  return {std::move(parent), kind, std::make_shared<const Logic>(std::move(logic)), std::make_shared<PartitionStore>()};
}

}  // namespace

void check_partitions(Call call, int partitions) {
  plan::checked_partitions({.name = std::move(call.name), .site = call.site}, partitions);
}

DatasetNode::DatasetNode(const DatasetNode&) noexcept = default;
DatasetNode::DatasetNode(DatasetNode&&) noexcept = default;
DatasetNode& DatasetNode::operator=(const DatasetNode&) noexcept = default;
DatasetNode& DatasetNode::operator=(DatasetNode&&) noexcept = default;
DatasetNode::~DatasetNode() = default;

int DatasetNode::id() const { return rdd_->id; }
int DatasetNode::partitions() const { return rdd_->partitions; }
const std::optional<plan::Partitioner>& DatasetNode::partitioner() const { return rdd_->partitioner; }
void DatasetNode::rename(std::string name) const { rdd_->name = std::move(name); }
Storage& DatasetNode::storage() const { return engine_->storage(); }
void DatasetNode::set_cached(const RecordType* type) const { rdd_->cache->set_cached_type(type); }

DatasetNode DatasetNode::narrow(Call call, Logic logic, bool keeps_keys) const {
  return wrap(plan::narrow_rdd(engine_->new_rdd(std::move(call), std::move(logic)), rdd_, keeps_keys));
}

DatasetNode DatasetNode::unite(Site site, std::span<const DatasetNode> others) const {
  std::vector inputs{rdd_};
  for (const DatasetNode& other : others) inputs.push_back(rdd_of(other));
  return wrap(plan::union_rdd(engine_->new_rdd({"union", site}), inputs));
}

DatasetNode DatasetNode::coalesce(Site site, int partitions) const {
  return wrap(plan::coalesced_rdd(engine_->new_rdd({"coalesce", site}), rdd_, partitions));
}

DatasetNode DatasetNode::repartition(Call call, int partitions, const RecordType* type) const {
  // Spark's four RDDs are planned, and the shuffle does all the work.
  const auto step = [&](const char* part) { return Call{concat(call.name, " (", part, ')'), call.site}; };
  const Dependency dealt = shuffle_of(narrow(step("deal"), {}, false).rdd_, {.type = type}, Dependency::Kind::dealt);
  const DatasetNode shuffled = wrap(plan::shuffled_rdd(engine_->new_rdd(step("shuffle")), {dealt}, {partitions}));
  return shuffled.narrow(step("coalesce"), {}, false).narrow(std::move(call), {}, false);
}

DatasetNode DatasetNode::cartesian(Site site, const DatasetNode& other, Logic logic) const {
  return wrap(plan::cartesian_rdd(engine_->new_rdd({"cartesian", site}, std::move(logic)), rdd_, rdd_of(other)));
}

DatasetNode DatasetNode::zip(Site site, const DatasetNode& other, Logic logic) const {
  return wrap(plan::zipped_rdd(engine_->new_rdd({"zip", site}, std::move(logic)), rdd_, rdd_of(other)));
}

DatasetNode DatasetNode::by_key(Call call, std::vector<Keyed> inputs, std::optional<plan::Partitioner> partitioner,
                                Logic logic, OperatorFactory after_combining) {
  const DatasetNode& first = inputs.front().node;
  std::vector<Dependency> shuffles;
  shuffles.reserve(inputs.size());
  for (Keyed& input : inputs) shuffles.push_back(shuffle_of(first.rdd_of(input.node), std::move(input.shuffle)));
  if (!partitioner) partitioner = plan::default_partitioner(shuffles, first.engine_->stated_parallelism());
  if (after_combining && first.partitioner() != partitioner) logic.make = std::move(after_combining);
  return first.wrap(
      plan::keyed_rdd(first.engine_->new_rdd(std::move(call), std::move(logic)), std::move(shuffles), *partitioner));
}

DatasetNode DatasetNode::shuffle(Call call, Logic shuffle, plan::Partitioner partitioner, Logic logic,
                                 int sections) const {
  plan::Rdd rdd = plan::shuffled_rdd(engine_->new_rdd(std::move(call), std::move(logic)),
                                     {shuffle_of(rdd_, std::move(shuffle))}, std::move(partitioner));
  rdd.sections = sections;
  return wrap(std::move(rdd));
}

int DatasetNode::sections_for(Call call, int partitions) const {
  check_partitions(std::move(call), partitions);
  return plan::section_count(rdd_->bytes, partitions);
}

const plan::RddPtr& DatasetNode::rdd_of(const DatasetNode& other) const {
  if (other.engine_ != engine_) fail("Datasets of different contexts cannot be combined");
  return other.rdd_;
}

DatasetNode DatasetNode::wrap(plan::Rdd rdd) const { return {engine_, Engine::adopt(std::move(rdd))}; }

}  // namespace weir::detail
