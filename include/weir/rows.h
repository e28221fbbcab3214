#pragma once

#include <cstddef>
#include <iterator>
#include <memory>
#include <span>
#include <utility>

#include "weir/detail/runtime/batch_of.h"
#include "weir/detail/runtime/blocks.h"

namespace weir {

/// A job's results, as a range that is read once and holds one batch at a time. The records may be moved from.
template <class T>
class Rows {
 public:
  class Iterator {
   public:
    using value_type = T;
    using difference_type = std::ptrdiff_t;

    explicit Iterator(Rows& rows) : rows_(&rows) {}

    T& operator*() const {
      rows_->fill();
      return rows_->rest_.front();
    }
    Iterator& operator++() {
      rows_->fill();
      rows_->rest_ = rows_->rest_.subspan(1);
      return *this;
    }
    void operator++(int) { ++*this; }

    /// The next batch is read only when it is looked at, so a caller who stops early computes no more than they saw.
    bool operator==(std::default_sentinel_t) const { return !rows_->fill(); }

   private:
    Rows* rows_;
  };

  explicit Rows(std::unique_ptr<detail::BlockReader> reader) : reader_(std::move(reader)) {}

  Iterator begin() { return Iterator(*this); }
  std::default_sentinel_t end() const { return {}; }

 private:
  bool fill() {
    while (rest_.empty()) {
      batch_ = reader_->take_next();
      if (!batch_) return false;
      rest_ = detail::BatchOf<T>::from(*batch_).records();
    }
    return true;
  }

  std::unique_ptr<detail::BlockReader> reader_;
  detail::BatchPtr batch_;
  std::span<T> rest_;
};

namespace detail {

template <class T>
std::vector<T> to_vector(std::unique_ptr<BlockReader> reader) {
  std::vector<T> rows;
  for (T& row : Rows<T>(std::move(reader))) rows.push_back(std::move(row));
  return rows;
}

}  // namespace detail
}  // namespace weir
