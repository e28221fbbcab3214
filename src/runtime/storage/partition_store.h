#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "runtime/storage/block_set.h"

namespace weir::detail {

/// The partitions of a shuffle or a cache that have been computed. It belongs to its RDD, and goes with it. Jobs may
/// race to fill it, which does no harm: each computes the same records in the same order.
class PartitionStore {
 public:
  /// Empty if it has not been computed, or has been lost.
  std::optional<StoredPartition> find(int partition);

  void put(int partition, StoredPartition sets);

  /// Of a cache: the type that it holds while it is on, and null while it is off. Turning it off empties it.
  const RecordType* cached_type() const;
  void set_cached_type(const RecordType* type);

  /// Does nothing if the cache has been turned off meanwhile.
  void put_if_cached(int partition, StoredPartition sets);

 private:
  mutable std::mutex mutex_;
  std::map<int, StoredPartition> partitions_;
  const RecordType* cached_type_ = nullptr;
};

}  // namespace weir::detail
