#pragma once

#include <memory>
#include <ranges>
#include <string>
#include <vector>

#include "weir/detail/runtime/logic.h"
#include "weir/detail/runtime/split_source.h"
#include "weir/emitter.h"

namespace weir::detail {

/// Copy `i` of `n` reads the rows from `i * size / n`, as Spark slices a collection.
template <class T>
class CollectionSource final : public SplitSource {
 public:
  CollectionSource(const Placement& placement, std::shared_ptr<const std::vector<T>> rows)
      : SplitSource(placement, {share(rows->size(), placement.info.index, placement.info.parallelism)}),
        rows_(std::move(rows)) {}

  void trace(Origin& origin) override {
    if (origin.row) origin.position = "element " + std::to_string(first_ + *origin.row) + " of the collection";
  }

 private:
  void read(Split& split) override {
    first_ = split.begin;
    batch_.clear();
    while (split.begin < split.end && batch_.make_room()) batch_.add(rows_->at(split.begin++));
    outlet().emit(batch_);
  }

  std::shared_ptr<const std::vector<T>> rows_;
  BatchOf<T> batch_;
  std::size_t first_ = 0;
};

template <class Range>
using ElementOf = Owned<std::ranges::range_value_t<Range>>;

/// The source, and its size.
template <class Range, class T = ElementOf<Range>>
std::pair<OperatorFactory, double> collection_source(Range&& range) {
  auto rows = std::make_shared<std::vector<T>>();
  if constexpr (std::same_as<Range, std::vector<T>>) {
    *rows = std::forward<Range>(range);
  } else {
    for (auto&& row : range) rows->emplace_back(std::forward<decltype(row)>(row));
  }
  const auto bytes = static_cast<double>(rows->size() * sizeof(T));
  return {factory<CollectionSource<T>>(std::shared_ptr<const std::vector<T>>(std::move(rows))), bytes};
}

}  // namespace weir::detail
