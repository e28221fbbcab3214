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
  /// It is full once its records take `bytes`, or own several times that.
  explicit BatchOf(std::size_t bytes = chain_batch_bytes) : limit_(bytes) {}
  BatchOf(const BatchOf&) = delete;
  BatchOf& operator=(const BatchOf&) = delete;
  ~BatchOf() override {
    std::destroy(begin_, end_);
    if (begin_) std::allocator<T>().deallocate(begin_, capacity_);
  }

  /// The runtime only ever hands an operator batches of the type that it was planned with.
  static BatchOf& from(Batch& batch) { return static_cast<BatchOf&>(batch); }
  static const BatchOf& from(const Batch& batch) { return static_cast<const BatchOf&>(batch); }

  std::size_t size() const override { return end_ - begin_; }
  std::size_t bytes() const override { return sizeof(*this) + capacity_ * sizeof(T) + owned_; }
  std::span<T> records() { return {begin_, end_}; }
  std::span<const T> records() const { return {begin_, end_}; }

  /// Makes room for one more record, unless the batch is full.
  bool make_room() { return end_ < stop_ || grow(); }

  /// Needs room. Long text that the record would otherwise allocate for is copied into the batch.
  template <class Value>
  void add(Value&& value) {
    if constexpr (std::same_as<T, Text> && is_text<Value>) {
      lend(std::forward<Value>(value),
           [&](auto&& text) { std::construct_at(end_, std::forward<decltype(text)>(text)); });
    } else if constexpr (is_text_pair<Value>) {
      lend(std::get<0>(std::forward<Value>(value)), [&](auto&& text) {
        std::construct_at(end_, std::forward<decltype(text)>(text), std::get<1>(std::forward<Value>(value)));
      });
    } else {
      std::construct_at(end_, std::forward<Value>(value));
    }
    if (const std::size_t owned = heap_bytes(*end_++)) [[unlikely]] {
      owned_ += owned;
      if (owns_enough()) stop_ = begin_;
    }
  }

  /// Needs room. For a source whose buffer outlives the records, so that nothing is copied.
  void add_loan(std::string_view text)
    requires std::same_as<T, Text>
  {
    std::construct_at(end_++, Loan{text});
  }

  /// Gives an empty batch room for `count` calls of `add`, however much the records own.
  void reserve(std::size_t count) {
    if (count > capacity_) reallocate(count);
  }

  void clear() {
    std::destroy(begin_, end_);
    end_ = begin_;
    stop_ = begin_ + capacity_;
    if (std::exchange(owned_, 0)) arena_.clear();
  }

  BatchPtr take() override {
    auto taken = std::make_unique<BatchOf>();
    taken->reserve(size());
    for (T& record : records()) taken->add(std::move(record));
    return taken;
  }

 private:
  template <class Value>
  static constexpr bool is_text = std::convertible_to<Value, std::string_view>;

  template <class Value>
  static constexpr bool is_text_pair = requires {
    requires is_instance<T, std::pair> && is_instance<std::remove_cvref_t<Value>, std::pair>;
    requires std::same_as<typename T::first_type, Text> && is_text<typename std::remove_cvref_t<Value>::first_type>;
  };

  /// Calls `use` with what to make a `Text` from.
  template <class Value, class Use>
  void lend(Value&& value, Use use) {
    if constexpr (std::same_as<std::remove_cvref_t<Value>, Text>) {
      if (TextAccess::is_short(value) || (std::is_rvalue_reference_v<Value&&> && TextAccess::is_owned(value))) {
        return use(std::forward<Value>(value));
      }
    }
    const std::string_view text = value;
    use(Loan{text.size() <= short_text_limit ? text : arena_.keep(text)});
  }

  bool owns_enough() const { return owned_ > 4 * limit_; }

  [[gnu::noinline]] bool grow() {
    const std::size_t most = std::max<std::size_t>(limit_ / sizeof(T), 1);
    if (size() >= most || owns_enough()) return false;
    reallocate(std::min(most, std::max<std::size_t>(4 * capacity_, 4)));
    return true;
  }

  void reallocate(std::size_t capacity) {
    T* fresh = std::allocator<T>().allocate(capacity);
    T* fresh_end = std::uninitialized_move(begin_, end_, fresh);
    std::destroy(begin_, end_);
    if (begin_) std::allocator<T>().deallocate(begin_, capacity_);
    begin_ = fresh;
    end_ = fresh_end;
    stop_ = fresh + capacity;
    capacity_ = capacity;
  }

  T* begin_ = nullptr;
  T* end_ = nullptr;
  T* stop_ = nullptr;  // the end of the storage, or `begin_` once the records own enough
  std::size_t capacity_ = 0;
  std::size_t limit_;
  std::size_t owned_ = 0;
  Arena arena_;
};

}  // namespace weir::detail
