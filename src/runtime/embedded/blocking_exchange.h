#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "runtime/storage/partition_store.h"

namespace weir::detail {

/// One job's hold on what a vertex's tasks wrote to an exchange. The scheduler fills and seals it, and then any thread
/// may read.
class BlockingExchange {
 public:
  /// The batches that one producer sent to one target.
  struct Piece {
    int target;
    std::size_t records;
    BlockSet* blocks;
  };

  /// `kept` has what earlier jobs wrote, and gets what this one does. It may be null.
  BlockingExchange(int producers, std::shared_ptr<PartitionStore> kept)
      : producers_(producers), kept_(std::move(kept)) {}

  /// Whether the producer's output is here and sound.
  bool has(int producer);

  void put(int producer, StoredPartition sets);
  void seal();

  /// For the targets from `begin` up to `end`, by target and then by producer.
  std::span<const Piece> pieces(int begin, int end) const;
  std::size_t records(int begin, int end) const;

  /// Lets go of everything.
  void release();

 private:
  std::vector<std::optional<StoredPartition>> producers_;
  std::shared_ptr<PartitionStore> kept_;
  std::vector<Piece> pieces_;
};

}  // namespace weir::detail
