#include "weir/detail/runtime/range_source.h"

#include <algorithm>

namespace weir::detail {

int RangeSource::start() {
  std::erase_if(ranges_, [](const Range& range) { return range.begin >= range.end; });
  std::ranges::sort(ranges_, {}, [](const Range& range) { return std::pair(range.file, range.begin); });
  for (std::size_t at = 0; at < ranges_.size(); ++at) {
    if (at == 0 || ranges_[at].file != ranges_[at - 1].file) splits_.emplace_back(at, at);
    ++splits_.back().second;
  }
  return static_cast<int>(splits_.size());
}

Read RangeSource::read(int split) {
  auto& [next, end] = splits_[split];
  Range& range = ranges_[next];
  read(range, splits_.size() > 1 && is_awaited(split));
  next += range.begin >= range.end;
  return next == end ? Read::done : Read::more;
}

void RangeSource::snapshot(SnapshotScope, Snapshot& snapshot) {
  for (const auto& [file, begin, end] : ranges_) {
    if (begin >= end) continue;
    ByteWriter out;
    for (const std::uint64_t number : {file, begin, end}) out.write_size(number);
    snapshot.push_back({.kind = StatePiece::Kind::split, .bytes = out.take()});
  }
}

void RangeSource::restore(std::span<const StatePiece> pieces) {
  ranges_.clear();
  for (const StatePiece& piece : pieces) {
    ByteReader in(piece.bytes);
    ranges_.push_back({in.read_size(), in.read_size(), in.read_size()});
  }
}

Range RangeSource::share(std::uint64_t total, int index, int parts) {
  const auto boundary = [&](int at) { return static_cast<std::uint64_t>(__uint128_t{total} * at / parts); };
  return {0, boundary(index), boundary(index + 1)};
}

}  // namespace weir::detail
