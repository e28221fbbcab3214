#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "weir/detail/operators/user_function.h"
#include "weir/detail/runtime/tally.h"

namespace weir {

/// An immutable value that all tasks read, without a copy for each. Capture it by value.
template <class T>
class Broadcast {
 public:
  explicit Broadcast(T value) : value_(std::make_shared<const T>(std::move(value))) {}

  const T& operator*() const { return *value_; }
  const T* operator->() const { return value_.get(); }

 private:
  std::shared_ptr<const T> value_;
};

/// A total that functions add to and the program reads. Capture it by value.
///
/// What a task adds counts once the task has succeeded, and each partition of an RDD counts once, however often it is
/// computed. `Merge` folds as for `reduce`.
template <class T, class Merge = std::plus<>>
class Accumulator {
 public:
  explicit Accumulator(T initial, Merge merge = {})
      : state_(std::make_shared<State>(std::move(initial), std::move(merge))) {}

  /// Takes no lock inside a task.
  void add(T value) const {
    detail::Tallies* tallies = detail::current_tallies;
    if (!tallies) return Part(state_, std::move(value)).commit({}, true);
    for (const auto& tally : *tallies) {
      if (tally->accumulator == state_.get()) return static_cast<Part&>(*tally).add(value);
    }
    tallies->push_back(std::make_unique<Part>(state_, std::move(value)));
  }

  T value() const {
    const std::scoped_lock lock(state_->mutex);
    T total = state_->unrepeatable;
    for (const auto& [partition, counted] : state_->repeatable) {
      for (auto [part, sum] : counted.sums) detail::fold_into(state_->merge, total, sum);
    }
    return total;
  }

 private:
  struct Counted {
    int parts = 0;
    bool whole = false;
    std::map<int, T> sums;
  };

  struct State {
    T unrepeatable;
    Merge merge;
    std::map<std::pair<long, int>, Counted> repeatable{};  // by step and partition
    std::mutex mutex{};
  };

  class Part final : public detail::Tally {
   public:
    Part(std::shared_ptr<State> state, T sum)
        : Tally(state.get()), state_(std::move(state)), merge_(state_->merge), sum_(std::move(sum)) {}

    void add(T& value) { detail::fold_into(merge_, sum_, value); }

    void commit(const detail::TallyKey& key, bool whole) override {
      const std::scoped_lock lock(state_->mutex);
      if (key.step == 0) return detail::fold_into(merge_, state_->unrepeatable, sum_);
      Counted& counted = state_->repeatable[{key.step, key.partition}];
      if (counted.whole && !whole) return;
      // The partition was cut up differently last time, so its parts do not line up with these.
      if (std::exchange(counted.parts, key.parts) != key.parts) counted.sums.clear();
      counted.whole = whole;
      counted.sums.insert_or_assign(key.part, std::move(sum_));
    }

   private:
    std::shared_ptr<State> state_;
    Merge merge_;
    T sum_;
  };

  std::shared_ptr<State> state_;
};

}  // namespace weir
