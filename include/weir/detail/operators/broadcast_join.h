#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "weir/detail/runtime/blocks.h"
#include "weir/detail/state/hash_table.h"
#include "weir/emitter.h"

namespace weir::detail {

/// For each key, a list of its values. Once built, all tasks read it at once.
template <class Key, class Value>
class JoinTable {
 public:
  JoinTable(BlockReader& reader, Storage& storage)
      : storage_(keep_alive(storage)), memory_(budget_of(storage), "the table of a broadcast join") {
    while (const BatchPtr batch = reader.take_next()) add(BatchOf<std::pair<Key, Value>>::from(*batch).records());
  }

  /// Calls `match(record, value)` for each value of each record's key.
  template <class Record, class Match>
  void probe(std::span<Record> records, std::vector<std::uint32_t>& room, Match match) const {
    heads_.prepare(records.size(), [=](std::size_t row) -> const Key& { return records[row].first; }, room);
    for (std::size_t row = 0; row < records.size(); ++row) {
      const auto* entry = heads_.find(row, records[row].first, room);
      for (const Link* link = entry ? &entry->second : nullptr; link;
           link = link->next == none ? nullptr : &more_[link->next]) {
        match(row, link->value);
      }
    }
  }

 private:
  static constexpr std::size_t none = SIZE_MAX;

  /// A key's first value lies in its entry, since most keys have only one.
  struct Link {
    Value value;
    std::size_t next;
  };

  void add(std::span<std::pair<Key, Value>> records) {
    heads_.prepare(records.size(), [=](std::size_t row) -> const Key& { return records[row].first; });
    for (std::size_t row = 0; row < records.size(); ++row) {
      auto& [key, value] = records[row];
      if (auto* entry = heads_.find(row, key)) {
        more_bytes_ += sizeof(Link) + heap_bytes(value);
        more_.push_back({std::move(value), std::exchange(entry->second.next, more_.size())});
      } else {
        heads_.insert(row, std::move(key), Link{std::move(value), none});
      }
    }
    memory_.require(heads_.bytes() + more_bytes_);
  }

  std::shared_ptr<Storage> storage_;
  Reservation memory_;
  HashTable<Key, Link> heads_;
  PageVector<Link> more_;
  std::size_t more_bytes_ = 0;
};

template <class Key, class Left, class Right>
class BroadcastJoin final : public Operator {
 public:
  BroadcastJoin(const Placement& placement, std::shared_ptr<const JoinTable<Key, Right>> table)
      : Operator(placement), table_(std::move(table)), out_(*this) {}

  void push(int, Batch& batch) override {
    const std::span<std::pair<Key, Left>> records = BatchOf<std::pair<Key, Left>>::from(batch).records();
    table_->probe(records, room_, [&](std::size_t row, const Right& right) {
      out_.add(std::pair<const Key&, std::pair<const Left&, const Right&>>(records[row].first,
                                                                           {records[row].second, right}));
      out_.check_in();
    });
    out_.drain();
  }

 private:
  std::shared_ptr<const JoinTable<Key, Right>> table_;
  std::vector<std::uint32_t> room_;
  OutputBuffer<std::pair<Key, std::pair<Left, Right>>> out_;
};

}  // namespace weir::detail
