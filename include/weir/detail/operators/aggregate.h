#pragma once

#include <span>
#include <utility>

#include "weir/detail/operators/orders.h"
#include "weir/detail/operators/user_function.h"
#include "weir/detail/state/hash_table.h"
#include "weir/emitter.h"

namespace weir::detail {

/// Makes a total of the values of each key, in a hash table: `Create` from the first, then `Add` for each other.
///
/// Before a shuffle it is `partial`, and emits the table whenever that is full. Otherwise a full table becomes a sorted
/// run, and `Merge` brings together the totals that runs have for one key.
template <class Key, class Value, class Total, class Create, class Add, class Merge>
class Aggregate final : public Operator {
 public:
  Aggregate(const Placement& placement, bool partial, const Create& create, const Add& add, const Merge& merge)
      : Operator(placement),
        partial_(partial),
        create_(create, placement.info),
        add_(add, placement.info),
        merge_(merge, placement.info),
        memory_(placement.task.storage, "a table of totals"),
        runs_(*this),
        out_(*this) {}

  void push(int, Batch& batch) override {
    const std::span<std::pair<Key, Value>> records = BatchOf<std::pair<Key, Value>>::from(batch).records();
    table_.prepare(records.size(), [=](std::size_t row) -> const Key& { return records[row].first; });
    for_each_row(records.size(), [=, this](std::size_t row) {
      auto& [key, value] = records[row];
      if (auto* entry = table_.find(row, key)) [[likely]] {
        fold_into(*add_, entry->second, value);
      } else {
        call_then(
            *create_, [&]<class Made>(Made&& total) { table_.insert(row, std::move(key), std::forward<Made>(total)); },
            value);
      }
      out_.check_in();
    });
    const std::size_t bytes = table_.bytes() + (partial_ ? 0 : table_.entries().size() * Sorter::bytes_per_item);
    if (memory_.fits(bytes)) return;
    empty_table();
    // A table that reached its own limit will fill again, but one that was squeezed must give its memory back.
    if (bytes > memory_.limit()) return table_.clear();
    release_table();
  }

  void finish() override {
    if (partial_ || spilled_) {
      empty_table();
      release_table();
    } else {
      runs_.sorter.add_in_place(raw_records(table_.entries()));
    }
    while (runs_.more()) {
      const std::uint64_t rank = runs_.rank();
      std::pair<Key, Total> entry = std::move(runs_.pop());
      while (spilled_ && runs_.is_at(rank, entry.first)) fold_into(*merge_, entry.second, runs_.pop().second);
      out_.add(std::move(entry));
      out_.check_in();
    }
    release_table();
    out_.close();
    create_.close();
    add_.close();
    merge_.close();
  }

 private:
  void empty_table() {
    if (partial_) {
      for (auto& entry : table_.entries()) out_.add(std::move(entry));
      out_.drain();
    } else {
      runs_.sorter.add_in_place(raw_records(table_.entries()));
      runs_.sorter.spill();
      spilled_ = true;
    }
  }

  void release_table() {
    table_ = {};
    memory_.release();
  }

  bool partial_;
  bool spilled_ = false;
  UserFunction<Create> create_;
  UserFunction<Add> add_;
  UserFunction<Merge> merge_;
  HashTable<Key, Total> table_;
  WorkingMemory memory_;
  SortedPairs<Key, Total> runs_;
  OutputBuffer<std::pair<Key, Total>> out_;
};

}  // namespace weir::detail
