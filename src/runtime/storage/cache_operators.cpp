#include "runtime/storage/cache_operators.h"

#include "base/errors.h"
#include "memory/region.h"

namespace weir::detail {
namespace {

class CacheWriter final : public Operator {
 public:
  CacheWriter(const Placement& placement, std::shared_ptr<PartitionStore> cache, const RecordType* type)
      : Operator(placement),
        cache_(std::move(cache)),
        type_(*type),
        partition_(placement.info.index),
        blocks_(std::make_shared<BlockSet>(task().storage, type_)) {}

  void push(int, Batch& batch) override {
    blocks_->append(0, copy_of(batch));
    outlet().emit(batch);
  }

  void finish() override { cache_->put_if_cached(partition_, {std::move(blocks_)}); }

  /// Rows keep their numbers.
  void trace(Origin&) override {}

 private:
  BatchPtr copy_of(const Batch& batch) {
    const Region::Scope scope(&region_);
    return type_.copy(batch);
  }

  Region region_{task().budget};
  std::shared_ptr<PartitionStore> cache_;
  const RecordType& type_;
  int partition_;
  std::shared_ptr<BlockSet> blocks_;
};

class StoredSource final : public Operator {
 public:
  StoredSource(const Placement& placement, const StoredPartition& sets, bool recomputable)
      : Operator(placement), reader_(read_all({sets})), recomputable_(recomputable) {}

  Poll poll() override {
    const std::shared_ptr<const Batch> batch = next();
    if (!batch) return {Poll::Status::done};
    const std::size_t size = batch->size();
    outlet().emit(const_cast<Batch&>(*batch));
    emitted_ += size;
    return {Poll::Status::more};
  }

  void trace(Origin& origin) override {
    if (origin.row) origin.position = concat("record ", emitted_ + *origin.row + 1, " of the stored partition");
  }

 private:
  /// The stored batch itself, if nothing will change it, and otherwise a copy.
  std::shared_ptr<const Batch> next() {
    try {
      return outlet().only_reads() ? reader_->next() : reader_->take_next();
    } catch (const DataLost& lost) {
      if (recomputable_) throw;
      fail(lost.what(), ", and a checkpoint has no lineage to compute it from");
    }
  }

  std::unique_ptr<BlockReader> reader_;
  bool recomputable_;
  std::size_t emitted_ = 0;
};

}  // namespace

OperatorFactory cache_writer(std::shared_ptr<PartitionStore> cache, const RecordType* type) {
  return factory<CacheWriter>(std::move(cache), type);
}

OperatorFactory cache_reader(StoredPartition sets) { return factory<StoredSource>(std::move(sets), true); }

OperatorFactory checkpoint_reader(std::vector<StoredPartition> partitions) {
  return [partitions = std::move(partitions)](const Placement& placement) {
    return std::make_unique<StoredSource>(placement, partitions[placement.info.index], false);
  };
}

}  // namespace weir::detail
