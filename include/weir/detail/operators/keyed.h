#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "weir/detail/operators/transform.h"
#include "weir/detail/runtime/blocks.h"
#include "weir/detail/state/keyed_state.h"
#include "weir/state.h"

namespace weir::detail {

template <class Selector, class T>
using KeyOf = Owned<ResultOf<Selector, const T>>;

/// Finds the keys of a batch for one task. It hides the selector's type from `KeyedStream`.
template <class Key, class T>
class KeyFinder : public KeyHasher {
 public:
  /// The key of each record, valid until the next call or until the record changes.
  virtual const Key* const* find(std::span<const T> records, Operator& caller) = 0;
};

template <class Key, class T>
using KeyFinderFactory = std::function<std::unique_ptr<KeyFinder<Key, T>>()>;

template <class T, class Selector, class Key = KeyOf<Selector, T>>
class SelectKeys final : public KeyFinder<Key, T> {
 public:
  explicit SelectKeys(Selector selector) : selector_(std::move(selector)) {}

  void hash(Batch& batch, std::uint64_t* hashes, Operator& caller) override {
    const std::span<const T> records = BatchOf<T>::from(batch).records();
    caller.for_each_row(records.size(), [&](std::size_t row) {
      call_then(selector_, [&](const auto& key) { hashes[row] = hash_of(key); }, records[row]);
    });
  }

  const Key* const* find(std::span<const T> records, Operator& caller) override {
    keys_.resize(records.size());
    const Key** keys = keys_.data();
    if constexpr (!inside_record) {
      made_.clear();
      made_.reserve(records.size());
    }
    caller.for_each_row(records.size(), [&](std::size_t row) {
      if constexpr (inside_record) {
        keys[row] = &std::invoke(selector_, records[row]);
      } else {
        call_then(selector_, [&]<class Value>(Value&& key) { made_.add(std::forward<Value>(key)); }, records[row]);
        keys[row] = &made_.records().back();
      }
    });
    return keys;
  }

 private:
  // A reference from any other selector may be to a buffer that its next call overwrites.
  static constexpr bool inside_record =
      (std::is_member_object_pointer_v<Selector> || std::same_as<Selector, std::identity>) &&
      std::same_as<std::remove_cvref_t<ResultOf<Selector, const T>>, Key>;

  template <class Selected>
  static std::uint64_t hash_of(const Selected& key) {
    if constexpr (std::same_as<Selected, Key>) {
      return weir::hash(key);
    } else if constexpr (std::same_as<Selected, std::string_view>) {
      return hash_text(key, 0);
    } else {
      return weir::hash(Key(key));
    }
  }

  Selector selector_;
  std::vector<const Key*> keys_;
  BatchOf<Key> made_;
};

/// A step whose function also gets the state of its record's key.
template <class Step, class In, class Out, class Given, class Key, class State>
class KeyedTransform final : public StepOperator<Step, Out, Given>, public KeyByKey {
 public:
  KeyedTransform(const Placement& placement, const Given& given, const KeyFinderFactory<Key, In>& make_finder)
      : StepOperator<Step, Out, Given>(placement, given),
        finder_(make_finder()),
        state_(placement.state_home(), this, judge) {}

  static std::vector<StateSpec> states() { return {KeyedState<Key, State>::spec("")}; }

  void push(int, Batch& batch) override {
    const std::span<In> records = BatchOf<In>::from(batch).records();
    const Key* const* keys = finder_->find(records, *this);
    if constexpr (StateUpkeep<State>::needs_clock()) this->task().now();
    this->for_each_stretch(records.size(), [&, this](std::size_t first) {
      const std::size_t rows = state_.prepare(records.size() - first, keys + first);
      const auto times = batch.times.empty() ? std::span<Time>() : std::span(batch.times).subspan(first, rows);
      this->run(records.subspan(first, rows), times, [this, keys = keys + first](std::size_t row) -> State& {
        State& state = state_.at(row, *keys[row]).second;
        upkeep_.refresh(state);
        return state;
      });
      this->task().batch ? state_.charge() : state_.settle();
      return rows;
    });
  }

  bool has_room() override {
    unsorted_ = state_.size();
    return state_.bytes() < operator_limit(this->task().storage) / 2;
  }

  void reach(Time) override {}

  /// Keys that came before the input was sorted may come again, and no others will.
  void end_keys() override {
    if (state_.size() > unsorted_ + unsorted_ / 4 + 1024) state_.keep_first(unsorted_);
  }

  void snapshot(const Barrier& barrier) override { state_.snapshot(barrier.scope); }
  void restore() override { state_.restore(); }

 private:
  static_assert(refuse_own_state<Given>());

  static bool judge(void* owner, State& state) { return static_cast<KeyedTransform*>(owner)->upkeep_.is_blank(state); }

  std::unique_ptr<KeyFinder<Key, In>> finder_;
  KeyedState<Key, State> state_;
  StateUpkeep<State> upkeep_{this->task().recently};
  std::size_t unsorted_ = 0;
};

}  // namespace weir::detail
