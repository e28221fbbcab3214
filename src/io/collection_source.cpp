#include "base/errors.h"
#include "weir/detail/operators/collection.h"

namespace weir::detail {

AnyCollectionSource::AnyCollectionSource(const Placement& placement, std::size_t size)
    : RangeSource(placement, {share(size, placement.info.index, placement.info.parallelism)}), size_(size) {}

Logic AnyCollectionSource::as_stream(Logic logic, std::uint64_t size) {
  logic.states = states(schema_of<std::uint64_t>);
  logic.check_inputs = [=](std::span<const std::string> inputs, std::span<const std::string>, bool) {
    if (const auto saved = decode<std::uint64_t>(inputs.front()); saved != size)
      fail("the collection had ", counted(saved, "element"), ", and has ", size);
  };
  return logic;
}

std::vector<std::string> AnyCollectionSource::describe_inputs() { return {encode(size_)}; }

void AnyCollectionSource::trace(Origin& origin) {
  if (origin.row) origin.position = concat("element ", first_ + *origin.row, " of the collection");
}

std::string AnyCollectionSource::name_of(int) const { return "the collection"; }

void AnyCollectionSource::read(Range& range, bool) {
  Batch& batch = fill({0, range.begin, std::min(range.end, range.begin + portion(1 << 14))});
  first_ = range.begin;
  range.begin += batch.size();
  outlet().emit(batch);
}

}  // namespace weir::detail
