#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "weir/detail/memory/pages.h"
#include "weir/detail/memory/sort_item.h"
#include "weir/detail/runtime/blocks.h"
#include "weir/detail/runtime/operator.h"

namespace weir::detail {

/// An order of records by their keys.
class Order {
 public:
  virtual void rank(RawRecords records, SortItem* items) const = 0;

  /// For records of equal rank.
  virtual bool less(const void* a, const void* b) const = 0;

  /// In items that are sorted by rank, the index of the first that is less than the one before it, or the size.
  virtual std::size_t first_descent(std::span<const SortItem> items) const = 0;

 protected:
  ~Order() = default;
};

/// The one sorter, behind sorts, groups, joins and aggregates that outgrow memory. It is stable, so its output does not
/// depend on how often it spilled. Records stay where they are, and only items move.
class Sorter {
 public:
  /// An item, and its room while the items are sorted.
  static constexpr std::size_t bytes_per_item = 2 * sizeof(SortItem);

  Sorter(Operator& owner, const RecordType& type, const Order& order);
  ~Sorter();

  /// Takes the records over.
  void add(Batch& batch);

  /// For records that stay the caller's, and must last until the next `spill` or the end of reading.
  void add_in_place(RawRecords records);

  /// Moves what was added into a sorted run, which may go to disk.
  void spill();

  /// The next items in order, or none at the end, when all memory has been given back. The caller may move from their
  /// records, which are good until the next call.
  std::span<const SortItem> next();

 private:
  class Merge;

  void sort();
  void write_run(auto next_items);
  void start_reading();
  void release();

  Operator& owner_;
  const RecordType& type_;
  const Order& order_;
  WorkingMemory memory_;

  std::vector<BatchPtr> batches_;
  std::vector<RawRecords> unsorted_;
  std::size_t records_ = 0;
  std::size_t bytes_ = 0;
  PageVector<SortItem> items_;

  std::shared_ptr<Blocks> runs_;
  int run_count_ = 0;
  bool reading_ = false;
  std::unique_ptr<Merge> merge_;
};

}  // namespace weir::detail
