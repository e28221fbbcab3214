#pragma once

#include <memory>
#include <string_view>

#include "weir/detail/memory/budget.h"
#include "weir/detail/runtime/batch.h"

namespace weir::detail {

class Storage;

/// Reads stored batches in order.
class BlockReader {
 public:
  virtual ~BlockReader() = default;

  /// Null at the end.
  virtual std::shared_ptr<const Batch> next() = 0;

  /// Likewise, but a batch that is the caller's to change.
  virtual BatchPtr take_next() = 0;
};

/// Batches in numbered buckets, which move to disk when the budget needs their memory. Shuffles, caches, results,
/// sorted runs and large groups are all kept in these.
///
/// One thread appends. Once it is done with a bucket, any may read that.
class Blocks {
 public:
  virtual ~Blocks() = default;

  virtual void append(int bucket, BatchPtr batch) = 0;

  /// Reads every `step`th batch, from the one numbered `first`. The reader keeps the blocks alive.
  virtual std::unique_ptr<BlockReader> read(int bucket, int first = 0, int step = 1) = 0;
};

std::shared_ptr<Blocks> make_blocks(Storage& storage, const RecordType& type);

MemoryBudget& budget_of(Storage& storage);
std::size_t operator_limit(Storage& storage);
std::shared_ptr<Storage> keep_alive(Storage& storage);

/// The memory of an operator that can spill. Each has a limit, so that one cannot starve the others.
class WorkingMemory {
 public:
  WorkingMemory(Storage& storage, std::string_view purpose);

  /// Notes the size, and returns false if the operator should spill now.
  bool fits(std::size_t bytes);
  void release();

  std::size_t limit() const { return limit_; }

 private:
  Storage& storage_;
  Reservation reservation_;
  std::size_t limit_;
};

}  // namespace weir::detail
