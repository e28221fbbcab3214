#pragma once

#include <memory>
#include <vector>

#include "runtime/storage/partition_store.h"
#include "weir/detail/runtime/logic.h"

namespace weir::detail {

/// Passes records on, and leaves a copy of the whole partition in the cache.
OperatorFactory cache_writer(std::shared_ptr<PartitionStore> cache, const RecordType* type);

/// A source of what was cached.
OperatorFactory cache_reader(StoredPartition sets);

/// A source of partitions that have no lineage any more, so that their loss is final.
OperatorFactory checkpoint_reader(std::vector<StoredPartition> partitions);

}  // namespace weir::detail
