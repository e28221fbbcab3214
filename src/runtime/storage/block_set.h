#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/storage/storage.h"
#include "weir/detail/runtime/blocks.h"

namespace weir::detail {

class BlockSet final : public Blocks, public std::enable_shared_from_this<BlockSet> {
 public:
  BlockSet(Storage& storage, const RecordType& type);
  ~BlockSet() override;

  void append(int bucket, BatchPtr batch) override;
  std::unique_ptr<BlockReader> read(int bucket, int first = 0, int step = 1) override;

  /// Moves all that is in memory to disk. Any thread may call it at any time.
  void spill();

  /// Whether any of it lies in a file that has failed a read.
  bool damaged() const;

  /// What all its batches took in memory.
  std::size_t bytes() const;

  /// The buckets that are not empty, in order, with their numbers of records.
  std::vector<std::pair<int, std::size_t>> sizes() const;

 private:
  class Reader;

  /// Batches of one bucket that lie one after another on disk, so that the index stays small.
  struct Extent {
    std::uint64_t offset;
    std::uint32_t file;
    std::uint32_t batches;
  };

  /// Its earlier batches are on disk, and its later ones in memory.
  struct Bucket {
    std::vector<Extent> extents;
    std::size_t on_disk = 0;
    std::vector<std::shared_ptr<const Batch>> resident;
    std::size_t records = 0;
  };

  std::shared_ptr<Storage> storage_;
  const RecordType& type_;
  mutable std::mutex mutex_;
  std::map<int, Bucket> buckets_;
  std::vector<std::shared_ptr<SpillFile>> files_;
  Reservation memory_;
  std::size_t bytes_ = 0;
  std::uint64_t ticket_ = 0;
};

/// What the tasks of one partition wrote: a set for each slice.
using StoredPartition = std::vector<std::shared_ptr<BlockSet>>;

/// Reads bucket 0 of each set in turn.
std::unique_ptr<BlockReader> read_all(const std::vector<StoredPartition>& partitions);

}  // namespace weir::detail
