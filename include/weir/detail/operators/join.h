#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "weir/detail/runtime/join_base.h"
#include "weir/detail/state/hash_table.h"
#include "weir/emitter.h"

namespace weir::detail {

/// The side of a join that is kept: for each key, a list of its values.
template <class Key, class Value>
class JoinTable {
 public:
  void add(std::span<std::pair<Key, Value>> records) {
    heads_.prepare(records.size(), [=](std::size_t row) -> const Key& { return records[row].first; });
    for (std::size_t row = 0; row < records.size(); ++row) {
      auto& [key, value] = records[row];
      auto* head = heads_.find(row, key);
      if (!head) head = &heads_.insert(row, std::move(key), none);
      heap_ += heap_bytes(value);
      values_.push_back({std::move(value), std::exchange(head->second, values_.size())});
    }
  }

  /// Calls `match(record, value)` for each kept value of each record's key.
  template <class Other, class Match>
  void probe(std::span<std::pair<Key, Other>> records, Match match) {
    heads_.prepare(records.size(), [=](std::size_t row) -> const Key& { return records[row].first; });
    for (std::size_t row = 0; row < records.size(); ++row) {
      const auto* head = heads_.find(row, records[row].first);
      for (std::size_t at = head ? head->second : none; at != none; at = values_[at].next) {
        match(std::as_const(records[row]), std::as_const(values_[at].value));
      }
    }
  }

  std::size_t bytes() { return heads_.bytes() + values_.size() * sizeof(Link) + heap_; }

 private:
  static constexpr std::size_t none = SIZE_MAX;

  struct Link {
    Value value;
    std::size_t next;
  };

  HashTable<Key, std::size_t> heads_;
  PageVector<Link> values_;
  std::size_t heap_ = 0;
};

template <class Key, class Left, class Right>
class HashJoin final : public JoinBase {
 public:
  explicit HashJoin(const Placement& placement) : JoinBase(placement), out_(*this) {}

 private:
  using Joined = std::pair<Key, std::pair<Left, Right>>;

  std::size_t build(int port, Batch& batch) override {
    if (port == 0) {
      left_.add(BatchOf<std::pair<Key, Left>>::from(batch).records());
    } else {
      right_.add(BatchOf<std::pair<Key, Right>>::from(batch).records());
    }
    return left_.bytes() + right_.bytes();
  }

  void probe(int port, Batch& batch) override {
    if (port == 0) {
      right_.probe(BatchOf<std::pair<Key, Left>>::from(batch).records(),
                   [this](const auto& record, const Right& right) { pair_up(record.first, record.second, right); });
    } else {
      left_.probe(BatchOf<std::pair<Key, Right>>::from(batch).records(),
                  [this](const auto& record, const Left& left) { pair_up(record.first, left, record.second); });
    }
    out_.drain();
  }

  void release() override {
    left_ = {};
    right_ = {};
  }

  void pair_up(const Key& key, const Left& left, const Right& right) {
    out_.add(Joined(std::piecewise_construct, std::tie(key), std::tie(left, right)));
    out_.check_in();
  }

  JoinTable<Key, Left> left_;
  JoinTable<Key, Right> right_;
  OutputBuffer<Joined> out_;
};

}  // namespace weir::detail
