#pragma once

#include <memory>
#include <ranges>
#include <string>
#include <vector>

#include "weir/detail/runtime/logic.h"
#include "weir/detail/runtime/range_source.h"
#include "weir/emitter.h"

namespace weir::detail {

/// Copy `i` of `n` reads the rows from `i * size / n`, as Spark slices a collection.
class AnyCollectionSource : public RangeSource {
 public:
  AnyCollectionSource(const Placement& placement, std::size_t size);

  void trace(Origin& origin) final;
  std::string name_of(int split) const final;

  /// Adds what a stream needs for its checkpoints.
  static Logic as_stream(Logic logic, std::uint64_t size);

 protected:
  /// Fills a batch with rows from the start of `range`.
  virtual Batch& fill(const Range& range) = 0;

 private:
  void read(Range& range, bool glance) final;
  std::vector<std::string> describe_inputs() final;
  std::vector<std::optional<std::uint64_t>> find_inputs(std::span<const std::string>) final { return {0}; }

  std::uint64_t size_;
  std::size_t first_ = 0;
};

template <class T>
class CollectionSource final : public AnyCollectionSource {
 public:
  CollectionSource(const Placement& placement, std::shared_ptr<const std::vector<T>> rows)
      : AnyCollectionSource(placement, rows->size()), rows_(std::move(rows)) {}

 private:
  Batch& fill(const Range& range) override {
    batch_.clear();
    for (std::size_t row = range.begin; row < range.end && batch_.make_room(); ++row) batch_.add(rows_->at(row));
    return batch_;
  }

  std::shared_ptr<const std::vector<T>> rows_;
  BatchOf<T> batch_;
};

template <class Items>
using ElementOf = Owned<std::ranges::range_value_t<Items>>;

/// The source, and its number of rows.
template <class Items, class T = ElementOf<Items>>
[[gnu::cold]] std::pair<OperatorFactory, std::size_t> collection_source(Items&& items) {
  auto rows = std::make_shared<std::vector<T>>();
  if constexpr (std::same_as<Items, std::vector<T>>) {
    *rows = std::forward<Items>(items);
  } else {
    for (auto&& row : items) rows->emplace_back(std::forward<decltype(row)>(row));
  }
  const std::size_t size = rows->size();
  return {factory<CollectionSource<T>>(std::shared_ptr<const std::vector<T>>(std::move(rows))), size};
}

}  // namespace weir::detail
