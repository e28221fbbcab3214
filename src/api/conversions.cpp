#include <algorithm>

#include "api/engine.h"
#include "base/errors.h"
#include "runtime/storage/cache_operators.h"
#include "weir/detail/runtime/source.h"
#include "weir/detail/stream_node.h"

namespace weir::detail {
namespace {

/// A dataset's partitions, which are computed just before each stream job that reads them, and kept until it ends.
class Computed final : public Committer {
 public:
  explicit Computed(std::function<std::vector<StoredPartition>()> compute) : compute_(std::move(compute)) {}

  void continue_from(const Recovery& recovery) override { was_read_ = recovery.restored; }

  void prepare() override {
    if (!was_read_) partitions = compute_();
  }

  void commit() override { partitions.clear(); }
  void abort() override { partitions.clear(); }

  std::vector<StoredPartition> partitions;

 private:
  std::function<std::vector<StoredPartition>()> compute_;
  bool was_read_ = false;
};

/// Each partition is a split. Computed again, it might come in another order, so checkpoints wait for its end.
class PartitionSource final : public Source {
 public:
  PartitionSource(const Placement& placement, const std::shared_ptr<Computed>& computed) : Source(placement, false) {
    for (std::size_t at = placement.info.index; at < computed->partitions.size(); at += placement.info.parallelism)
      readers_.emplace_back(at, read_all({computed->partitions[at]}));
  }

  void restore() override {
    if (journal()->has_saved(StateKind::splits)) readers_.clear();
  }

  std::string name_of(int split) const override {
    return concat("partition ", readers_[split].first, " of the dataset");
  }

  void trace(Origin& origin) override {
    if (!readers_.empty()) origin.position = name_of(current());
  }

 private:
  int start() override { return static_cast<int>(readers_.size()); }

  Read read(int split) override {
    const BatchPtr batch = readers_[split].second->take_next();
    if (batch) outlet().emit(*batch);
    return batch ? Read::more : Read::done;
  }

  std::vector<std::pair<std::size_t, std::unique_ptr<BlockReader>>> readers_;
};

}  // namespace

StreamNode DatasetNode::to_stream(Site site, const RecordType* type) const {
  // The engine owns this function, through what it has recorded, and so outlives it.
  auto computed = std::make_shared<Computed>([engine = engine_.get(), rdd = rdd_, site, type] {
    return engine->run(*rdd, {"to_stream", site, {.type = type}, {0, rdd->partitions}});
  });
  plan::Transformation step{{.name = "Dataset", .site = site}, plan::Transformation::Kind::source};
  return {engine_, engine_->record(std::move(step), {.make = factory<PartitionSource>(computed),
                                                     .type = type,
                                                     .committer = computed,
                                                     .states = {{StateKind::splits, schema_of<std::uint64_t>}},
                                                     .replay = Logic::Replay::only_after_end})};
}

DatasetNode StreamNode::to_dataset(Site site, const RecordType* type) const {
  const StreamNode sink = this->sink("To dataset", site, {.type = type});
  sink.transformation_->needs.end = true;
  std::vector<StoredPartition> stored = engine_->execute(concat("to_dataset at ", spell_site(site)), false).results;
  stored.resize(std::max<std::size_t>(stored.size(), engine_->parallelism()));
  double bytes = 0;
  for (const StoredPartition& partition : stored) {
    for (const auto& set : partition) bytes += static_cast<double>(set->bytes());
  }
  const auto partitions = static_cast<int>(stored.size());
  const plan::Node node = engine_->new_rdd({"to_dataset", site}, {checkpoint_reader(std::move(stored))});
  return {engine_, Engine::adopt(plan::source_rdd(node, partitions, bytes))};
}

}  // namespace weir::detail
