#pragma once

#include <span>
#include <utility>

#include "weir/detail/operators/user_function.h"
#include "weir/detail/runtime/logic.h"
#include "weir/detail/state/hash_table.h"
#include "weir/emitter.h"

namespace weir::detail {

template <class Key, class Value>
class HashFirst final : public KeyHasher {
 public:
  void hash(const Batch& batch, std::uint64_t* hashes, Operator&) override {
    for (const auto& record : BatchOf<std::pair<Key, Value>>::from(batch).records())
      *hashes++ = weir::hash(record.first);
  }
};

/// Merges the values of each key. The same operator combines before a shuffle and finishes after it.
template <class Key, class Value, class Given>
class ReduceByKey final : public Operator {
 public:
  ReduceByKey(const Placement& placement, const Given& given)
      : Operator(placement),
        merge_(given, placement.info),
        memory_(placement.task.budget, "reduce_by_key"),
        out_(*this) {}

  void push(int, Batch& batch) override {
    const std::span<Pair> records = BatchOf<Pair>::from(batch).records();
    table_.prepare(records.size(), [=](std::size_t row) -> const Key& { return records[row].first; });
    for_each_row(records.size(), [=, this](std::size_t row) {
      auto& [key, value] = records[row];
      if (Pair* entry = table_.find(row, key)) [[likely]] {
        entry->second = merge(entry->second, value);
        out_.check_in();
      } else {
        table_.insert(row, std::move(key), std::move(value));
      }
    });
    memory_.resize(table_.bytes());
  }

  void finish() override {
    for (Pair& entry : table_.entries()) out_.add(std::move(entry));
    out_.drain();
    table_ = {};
    memory_.resize(0);
    merge_.close();
  }

 private:
  using Pair = std::pair<Key, Value>;

  /// By value, because the function may return a reference to `total`, which must not be moved onto itself.
  Value merge(Value& total, Value& next) {
    if constexpr (std::is_invocable_v<Instance<Given>&, Value&&, Value&&>) {
      return std::invoke(*merge_, std::move(total), std::move(next));
    } else {
      return std::invoke(*merge_, total, next);
    }
  }

  UserFunction<Given> merge_;
  HashTable<Key, Value> table_;
  Reservation memory_;
  OutputBuffer<Pair> out_;
};

template <class Given, class Value>
consteval bool require_merge() {
  constexpr bool fits = std::disjunction_v<std::is_invocable_r<Value, Instance<Given>&, Value&&, Value&&>,
                                           std::is_invocable_r<Value, Instance<Given>&, Value&, Value&>>;
  static_assert(fits, "reduce_by_key needs a function that takes two values and returns one of the same type");
  return fits && require_copyable<Given>();
}

}  // namespace weir::detail
