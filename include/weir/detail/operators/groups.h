#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "weir/detail/operators/orders.h"
#include "weir/emitter.h"
#include "weir/group.h"

/// Operations on all the values of each key. They sort by hash, so a key of any size streams past.
namespace weir::detail {

/// Gathers values, in blocks once there are many.
template <class T>
class GroupBuilder {
 public:
  explicit GroupBuilder(Storage& storage) : storage_(storage) {}

  void add(T&& value) {
    while (!batch_.make_room()) [[unlikely]] {
      store();
    }
    batch_.add(std::move(value));
  }

  bool empty() const { return !blocks_ && batch_.size() == 0; }

  /// Leaves the builder empty.
  Group<T> build() {
    if (blocks_) store();
    Group<T> group = blocks_ ? Group<T>(blocks_, stored_) : Group<T>(batch_.records());
    clear();
    return group;
  }

  void for_each(auto use) {
    if (blocks_) [[unlikely]] {
      for (const T& value : Group<T>(blocks_, stored_)) use(value);
    }
    for (const T& value : batch_.records()) use(value);
  }

  void clear() {
    batch_.clear();
    blocks_.reset();
    stored_ = 0;
  }

 private:
  [[gnu::noinline]] void store() {
    if (!blocks_) blocks_ = make_blocks(storage_, *record_type<T>());
    stored_ += batch_.size();
    blocks_->append(0, batch_.take());
    batch_.clear();
  }

  Storage& storage_;
  BatchOf<T> batch_{64 << 10};
  std::shared_ptr<Blocks> blocks_;
  std::size_t stored_ = 0;
};

/// The values that one input has for one key, which can be read once.
template <class Key, class Value>
struct KeyRun {
  SortedPairs<Key, Value>& input;
  std::uint64_t rank;
  const Key& key;

  bool empty() const { return !input.is_at(rank, key); }

  void for_each(auto use) const {
    while (!empty()) use(std::move(input.pop().second));
  }

  void add_to(GroupBuilder<Value>& builder) const {
    for_each([&](Value&& value) { builder.add(std::move(value)); });
  }
};

template <class Key, class Value>
class GroupByKey final : public Operator {
 public:
  explicit GroupByKey(const Placement& placement) : Operator(placement), input_(*this) {}

  void push(int, Batch& batch) override { input_.sorter.add(batch); }

  void finish() override {
    GroupBuilder<Value> values(task().storage);
    OutputBuffer<std::pair<Key, Group<Value>>> out(*this);
    while (input_.more()) {
      Key key = input_.key();
      KeyRun<Key, Value>{input_, input_.rank(), key}.add_to(values);
      out.add(std::pair(std::move(key), values.build()));
      out.check_in();
    }
    out.drain();
  }

 private:
  SortedPairs<Key, Value> input_;
};

/// Walks two inputs key by key. `Combine` has the types `Key`, `Left`, `Right` and `Out`, is made from the storage, and
/// is called with the key, a `KeyRun` of each side, and the output.
template <class Combine>
class Cogroup final : public Operator {
 public:
  explicit Cogroup(const Placement& placement) : Operator(placement), left_(*this), right_(*this) {}

  void push(int port, Batch& batch) override { (port == 0 ? left_.sorter : right_.sorter).add(batch); }

  void finish() override {
    Combine combine(task().storage);
    OutputBuffer<typename Combine::Out> out(*this);
    while (left_.more() || right_.more()) {
      const bool from_left = left_.more() && !(right_.more() && right_comes_first());
      const std::uint64_t rank = from_left ? left_.rank() : right_.rank();
      const Key key = from_left ? left_.key() : right_.key();
      const KeyRun<Key, Left> left{left_, rank, key};
      const KeyRun<Key, Right> right{right_, rank, key};
      combine(key, left, right, out);
      left.for_each([](Left&&) {});
      right.for_each([](Right&&) {});
      out.check_in();
    }
    out.drain();
  }

 private:
  using Key = Combine::Key;
  using Left = Combine::Left;
  using Right = Combine::Right;

  bool right_comes_first() const {
    if (left_.rank() != right_.rank()) return right_.rank() < left_.rank();
    return !equal(right_.key(), left_.key()) && std::is_lt(compare(right_.key(), left_.key()));
  }

  SortedPairs<Key, Left> left_;
  SortedPairs<Key, Right> right_;
};

template <class K, class L, class R>
struct Sides {
  using Key = K;
  using Left = L;
  using Right = R;

  explicit Sides(Storage& storage) : lefts(storage), rights(storage) {}

  GroupBuilder<L> lefts;
  GroupBuilder<R> rights;
};

template <class K, class L, class R>
struct BothGroups : Sides<K, L, R> {
  using Sides<K, L, R>::Sides;
  using Out = std::pair<K, std::pair<Group<L>, Group<R>>>;
  static constexpr std::array divisible{false, false};

  void operator()(const K& key, KeyRun<K, L> left, KeyRun<K, R> right, OutputBuffer<Out>& out) {
    left.add_to(this->lefts);
    right.add_to(this->rights);
    out.add(Out(key, std::pair(this->lefts.build(), this->rights.build())));
  }
};

/// `keep_left` keeps the left records that match nothing, and so makes the right value optional.
template <class K, class L, class R, bool keep_left, bool keep_right>
struct Join : Sides<K, L, R> {
  using Sides<K, L, R>::Sides;
  using First = std::conditional_t<keep_right, std::optional<L>, L>;
  using Second = std::conditional_t<keep_left, std::optional<R>, R>;
  using Out = std::pair<K, std::pair<First, Second>>;
  static constexpr std::array divisible{!keep_right, !keep_left};

  void operator()(const K& key, KeyRun<K, L> left, KeyRun<K, R> right, OutputBuffer<Out>& out) {
    const auto emit = [&](const First& first, const Second& second) {
      out.add(std::pair<const K&, std::pair<const First&, const Second&>>(key, {first, second}));
      out.check_in();
    };
    if (left.empty()) {
      if constexpr (keep_right) right.for_each([&](R&& value) { emit(std::nullopt, Second(std::move(value))); });
      return;
    }
    right.add_to(this->rights);
    if (!this->rights.empty()) {
      left.for_each([&](L&& value) {
        const First first(std::move(value));
        this->rights.for_each([&](const R& other) { emit(first, other); });
      });
    } else if constexpr (keep_left) {
      left.for_each([&](L&& value) { emit(First(std::move(value)), std::nullopt); });
    }
    this->rights.clear();
  }
};

template <class K, class L, class R>
struct Subtract : Sides<K, L, R> {
  using Sides<K, L, R>::Sides;
  using Out = std::pair<K, L>;
  static constexpr std::array divisible{true, false};

  void operator()(const K& key, KeyRun<K, L> left, KeyRun<K, R> right, OutputBuffer<Out>& out) {
    if (right.empty()) left.for_each([&](L&& value) { out.add(std::pair<const K&, L&&>(key, std::move(value))); });
  }
};

template <class K, class Unused>
struct Intersect : Sides<K, Unused, Unused> {
  using Sides<K, Unused, Unused>::Sides;
  using Out = K;
  static constexpr std::array divisible{false, false};

  void operator()(const K& key, KeyRun<K, Unused> left, KeyRun<K, Unused> right, OutputBuffer<Out>& out) {
    if (!left.empty() && !right.empty()) out.add(key);
  }
};

}  // namespace weir::detail
