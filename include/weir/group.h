#pragma once

#include <cstddef>
#include <iterator>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "weir/detail/runtime/batch_of.h"
#include "weir/detail/runtime/blocks.h"

namespace weir {

/// The values of a key, or the records of a partition: an immutable range that may be read any number of times, and is
/// cheap to copy. A large one streams from disk, so a reference to a value lasts only until its iterator moves.
template <class T>
class Group {
 public:
  using value_type = T;

  class Iterator {
   public:
    using value_type = T;
    using difference_type = std::ptrdiff_t;
    using iterator_category = std::forward_iterator_tag;

    Iterator() = default;

    const T& operator*() const { return *at_; }
    const T* operator->() const { return at_; }
    Iterator& operator++() {
      if (--left_ > 0 && ++at_ == end_) [[unlikely]] {
        load();
      }
      return *this;
    }
    Iterator operator++(int) { return std::exchange(*this, std::next(*this)); }
    bool operator==(const Iterator& other) const { return left_ == other.left_; }

   private:
    friend Group;

    /// Copies of an iterator share a reader for as long as it is where they need it.
    struct Cursor {
      std::shared_ptr<detail::Blocks> blocks;
      std::unique_ptr<detail::BlockReader> reader;
      int next_batch;
    };

    void open(const std::shared_ptr<detail::Blocks>& blocks) {
      cursor_ = std::make_shared<Cursor>(blocks, blocks->read(0, next_batch_), next_batch_);
    }

    [[gnu::noinline]] void load() {
      if (cursor_->next_batch != next_batch_) open(cursor_->blocks);
      batch_ = cursor_->reader->next();
      cursor_->next_batch = ++next_batch_;
      const std::span<const T> values = detail::BatchOf<T>::from(*batch_).records();
      at_ = values.data();
      end_ = at_ + values.size();
    }

    const T* at_ = nullptr;
    const T* end_ = nullptr;
    std::size_t left_ = 0;
    int next_batch_ = 0;
    std::shared_ptr<const detail::Batch> batch_;
    std::shared_ptr<Cursor> cursor_;
  };

  Group() = default;

  /// Moves the values in.
  explicit Group(std::span<T> values) : size_(values.size()) {
    if (values.empty()) return;
    if constexpr (std::default_initializable<T>) {
      auto kept = std::make_shared_for_overwrite<T[]>(size_);
      std::ranges::move(values, kept.get());
      values_ = std::move(kept);
    } else {
      auto kept =
          std::make_shared<std::vector<T>>(std::move_iterator(values.begin()), std::move_iterator(values.end()));
      values_ = {kept, kept->data()};
    }
  }

  /// The engine's: `size` values in batches of bucket 0, none of them empty.
  Group(std::shared_ptr<detail::Blocks> blocks, std::size_t size) : blocks_(std::move(blocks)), size_(size) {}

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  Iterator begin() const {
    Iterator first;
    first.left_ = size_;
    if (values_) {
      first.at_ = values_.get();
      first.end_ = first.at_ + size_;
    } else if (size_ > 0) {
      first.open(blocks_);
      first.load();
    }
    return first;
  }
  Iterator end() const { return {}; }

 private:
  friend struct detail::Shape<Group, detail::Form::collection>;

  std::shared_ptr<const T[]> values_;
  std::shared_ptr<detail::Blocks> blocks_;
  std::size_t size_ = 0;
};

namespace detail {

/// Encoded as a list. What lies in blocks is charged to the budget there.
template <class T>
struct Shape<Group<T>, Form::collection> : CollectionShape<Group<T>> {
  static Group<T> decode(ByteReader& in) {
    BatchOf<T> values;
    std::size_t count = in.read_count();
    values.reserve(count);
    for (; count > 0; --count) values.add(Shape<T>::decode(in));
    return Group<T>(values.records());
  }

  static std::size_t heap_bytes(const Group<T>& group) {
    if (!group.values_) return 0;
    constexpr std::size_t shared_count = 32;
    std::size_t bytes = allocation(group.size() * sizeof(T) + shared_count);
    if constexpr (may_own_memory<T>()) {
      for (const T& value : group) bytes += detail::heap_bytes(value);
    }
    return bytes;
  }
};

}  // namespace detail
}  // namespace weir
