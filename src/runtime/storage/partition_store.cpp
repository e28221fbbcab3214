#include "runtime/storage/partition_store.h"

#include <algorithm>

namespace weir::detail {

std::optional<StoredPartition> PartitionStore::find(int partition) {
  const std::scoped_lock lock(mutex_);
  const auto found = partitions_.find(partition);
  if (found == partitions_.end()) return std::nullopt;
  if (std::ranges::none_of(found->second, &BlockSet::damaged)) return found->second;
  partitions_.erase(found);
  return std::nullopt;
}

void PartitionStore::put(int partition, StoredPartition sets) {
  const std::scoped_lock lock(mutex_);
  partitions_[partition] = std::move(sets);
}

const RecordType* PartitionStore::cached_type() const {
  const std::scoped_lock lock(mutex_);
  return cached_type_;
}

void PartitionStore::set_cached_type(const RecordType* type) {
  const std::scoped_lock lock(mutex_);
  cached_type_ = type;
  if (!type) partitions_.clear();
}

void PartitionStore::put_if_cached(int partition, StoredPartition sets) {
  const std::scoped_lock lock(mutex_);
  if (cached_type_) partitions_[partition] = std::move(sets);
}

}  // namespace weir::detail
