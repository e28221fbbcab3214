#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>

#include "weir/codec.h"
#include "weir/detail/memory/arena.h"
#include "weir/detail/runtime/batch.h"

namespace weir::detail {

template <class T>
struct OwnedAs {
  using type = T;
};

/// The element type that holds what a function emits: a view becomes `Text`, also in a pair, tuple or optional.
template <class T>
using Owned = OwnedAs<std::remove_cvref_t<T>>::type;

template <>
struct OwnedAs<std::string_view> {
  using type = Text;
};
template <>
struct OwnedAs<const char*> {
  using type = Text;
};
template <std::size_t size>
struct OwnedAs<char[size]> {
  using type = Text;
};
template <class First, class Second>
struct OwnedAs<std::pair<First, Second>> {
  using type = std::pair<Owned<First>, Owned<Second>>;
};
template <class... Fields>
struct OwnedAs<std::tuple<Fields...>> {
  using type = std::tuple<Owned<Fields>...>;
};
template <class Value>
struct OwnedAs<std::optional<Value>> {
  using type = std::optional<Owned<Value>>;
};

/// The size of the batches between chained operators: small enough for a few to share the L1 and L2 caches.
inline constexpr std::size_t chain_batch_bytes = 16 << 10;

template <class T>
class BatchOf final : public Batch {
 public:
  /// It is full once its records take `bytes`, or own that much.
  explicit BatchOf(std::size_t bytes = chain_batch_bytes) : limit_(bytes) {}
  BatchOf(const BatchOf&) = delete;
  BatchOf& operator=(const BatchOf&) = delete;
  ~BatchOf() override { std::destroy(begin_, end_); }

  /// The runtime only ever hands an operator batches of the type that it was planned with.
  static BatchOf& from(Batch& batch) { return static_cast<BatchOf&>(batch); }
  static const BatchOf& from(const Batch& batch) { return static_cast<const BatchOf&>(batch); }

  std::size_t size() const override { return end_ - begin_; }
  std::size_t bytes() const override {
    return sizeof(*this) + capacity_ * sizeof(T) + owned_ + times.capacity() * sizeof(Time);
  }
  RawRecords raw() override { return raw_records(records()); }
  std::span<T> records() { return {begin_, end_}; }
  std::span<const T> records() const { return {begin_, end_}; }

  /// Makes room for one more record, unless the batch is full.
  bool make_room() { return end_ < stop_ || grow(); }

  /// Needs room. Long text that the record, or either half of a pair, would allocate for is copied into the batch.
  template <class Value>
  void add(Value&& value) {
    if constexpr (is_instance<T, std::pair> && is_instance<std::remove_cvref_t<Value>, std::pair>) {
      // NOLINTBEGIN(bugprone-use-after-move): each takes a different half
      std::construct_at(end_, lend<typename T::first_type>(std::get<0>(std::forward<Value>(value))),
                        lend<typename T::second_type>(std::get<1>(std::forward<Value>(value))));
      // NOLINTEND(bugprone-use-after-move)
    } else {
      std::construct_at(end_, lend<T>(std::forward<Value>(value)));
    }
    if (const std::size_t owned = heap_bytes(*end_++)) [[unlikely]] {
      owned_ += owned;
      if (owned_ > limit_) stop_ = begin_;
    }
  }

  /// The same, compiled once for all the places where a call does not matter.
  [[gnu::noinline]] void move_in(T&& record) { add(std::move(record)); }

  /// Needs room. For a source whose buffer outlives the records, so that nothing is copied.
  void add_loan(std::string_view text)
    requires std::same_as<T, Text>
  {
    std::construct_at(end_++, Loan(text));
    on_loan_ = true;
  }

  /// Gives an empty batch room for `count` calls of `add`, however much the records own.
  void reserve(std::size_t count) {
    if (count > capacity_) reallocate(count);
  }

  /// Sizes an empty batch for a little more than `like` holds, so that filling it neither moves nor wastes anything.
  void expect(const BatchOf& like) {
    reserve(std::min(like.size() + like.size() / 8 + 1, most_records()));
    arena_.expect(like.arena_.bytes());
    expect_times(like, capacity_);
    fixed_ = true;
  }

  /// Fills an empty batch with copies.
  void assign(const BatchOf& other) {
    reserve(other.size());
    copy_times(other);
    if constexpr (may_own_memory<T>()) {
      arena_.expect(other.arena_.bytes());
      for (const T& record : other.records()) add(record);
    } else {
      end_ = std::uninitialized_copy(other.begin_, other.end_, begin_);
    }
  }

  void clear() override {
    std::destroy(begin_, end_);
    end_ = begin_;
    stop_ = begin_ + capacity_;
    times.clear();
    on_loan_ = false;
    if (std::exchange(owned_, 0)) arena_.clear();
  }

  void shrink() {
    std::destroy(begin_, end_);
    storage_ = {};
    begin_ = end_ = stop_ = nullptr;
    capacity_ = 0;
    arena_ = {};
  }

  BatchPtr take() override {
    auto taken = std::make_unique<BatchOf>();
    taken->times.swap(times);
    if (on_loan_ || size() < capacity_ - capacity_ / 4) {
      taken->reserve(size());
      for (T& record : records()) taken->move_in(std::move(record));
    } else {
      taken->storage_ = std::move(storage_);
      taken->begin_ = std::exchange(begin_, nullptr);
      taken->end_ = std::exchange(end_, nullptr);
      taken->stop_ = std::exchange(stop_, nullptr);
      taken->capacity_ = std::exchange(capacity_, 0);
      taken->owned_ = std::exchange(owned_, 0);
      std::swap(taken->arena_, arena_);
      next_capacity_ = taken->capacity_;
    }
    return taken;
  }

 private:
  /// What to make a `Part` from.
  template <class Part, class Value>
  decltype(auto) lend(Value&& value) {
    if constexpr (!std::same_as<Part, Text> || !std::convertible_to<Value, std::string_view>) {
      return std::forward<Value>(value);
    } else if constexpr (std::same_as<std::remove_cvref_t<Value>, Text>) {
      return TextAccess::is_short(value) ? Loan(TextAccess::words(value)) : Loan(arena_.keep(value));
    } else {
      const std::string_view text = value;
      return Loan(text.size() <= short_text_limit ? text : arena_.keep(text));
    }
  }

  std::size_t most_records() const { return std::max<std::size_t>(limit_ / sizeof(T), 1); }

  [[gnu::noinline]] bool grow() {
    if (size() >= most_records() || owned_ > limit_ || fixed_) return false;
    reallocate(std::min(most_records(), std::max(4 * capacity_, next_capacity_)));
    return true;
  }

  [[gnu::noinline]] void reallocate(std::size_t capacity) {
    Block storage(capacity * sizeof(T), alignof(T));
    T* fresh = static_cast<T*>(storage.get());
    T* fresh_end = std::uninitialized_move(begin_, end_, fresh);
    std::destroy(begin_, end_);
    storage_ = std::move(storage);
    begin_ = fresh;
    end_ = fresh_end;
    stop_ = fresh + capacity;
    capacity_ = capacity;
  }

  T* begin_ = nullptr;
  T* end_ = nullptr;
  T* stop_ = nullptr;  // the end of the storage, or `begin_` once the records own enough
  std::size_t capacity_ = 0;
  std::size_t next_capacity_ = 4;
  std::size_t limit_;
  std::size_t owned_ = 0;
  bool on_loan_ = false;
  bool fixed_ = false;
  Block storage_;
  Arena arena_;
};

}  // namespace weir::detail
