#include "base/strings.h"
#include "weir/detail/operators/collection.h"

namespace weir::detail {

AnyCollectionSource::AnyCollectionSource(const Placement& placement, std::size_t size)
    : RangeSource(placement, {share(size, placement.info.index, placement.info.parallelism)}) {}

void AnyCollectionSource::trace(Origin& origin) {
  if (origin.row) origin.position = concat("element ", first_ + *origin.row, " of the collection");
}

std::string AnyCollectionSource::name_of(int) const { return "the collection"; }

void AnyCollectionSource::read(Range& range, bool) {
  Batch& batch = fill(range);
  first_ = range.begin;
  range.begin += batch.size();
  outlet().emit(batch);
}

}  // namespace weir::detail
