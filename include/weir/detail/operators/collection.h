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
template <class T>
class CollectionSource final : public RangeSource {
 public:
  CollectionSource(const Placement& placement, std::shared_ptr<const std::vector<T>> rows)
      : RangeSource(placement, {share(rows->size(), placement.info.index, placement.info.parallelism)}),
        rows_(std::move(rows)) {}

  void trace(Origin& origin) override {
    if (origin.row) origin.position = "element " + std::to_string(first_ + *origin.row) + " of the collection";
  }

  std::string name_of(int) const override { return "the collection"; }

 private:
  void read(Range& range, bool) override {
    first_ = range.begin;
    batch_.clear();
    while (range.begin < range.end && batch_.make_room()) batch_.add(rows_->at(range.begin++));
    outlet().emit(batch_);
  }

  std::shared_ptr<const std::vector<T>> rows_;
  BatchOf<T> batch_;
  std::size_t first_ = 0;
};

template <class Items>
using ElementOf = Owned<std::ranges::range_value_t<Items>>;

/// The source, and its size.
template <class Items, class T = ElementOf<Items>>
std::pair<OperatorFactory, double> collection_source(Items&& items) {
  auto rows = std::make_shared<std::vector<T>>();
  if constexpr (std::same_as<Items, std::vector<T>>) {
    *rows = std::forward<Items>(items);
  } else {
    for (auto&& row : items) rows->emplace_back(std::forward<decltype(row)>(row));
  }
  const auto bytes = static_cast<double>(rows->size() * sizeof(T));
  return {factory<CollectionSource<T>>(std::shared_ptr<const std::vector<T>>(std::move(rows))), bytes};
}

}  // namespace weir::detail
