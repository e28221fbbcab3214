#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "weir/detail/runtime/source.h"

namespace weir::detail {

/// Rows of a collection, or bytes of one of a source's files.
struct Range {
  std::uint64_t file;
  std::uint64_t begin;
  std::uint64_t end;
};

/// A bounded source that reads ranges. Those of one file are a split, and are read in order. Its state is what is left
/// of them.
class RangeSource : public Source {
 public:
  RangeSource(const Placement& placement, std::vector<Range> ranges)
      : Source(placement, false), ranges_(std::move(ranges)) {}

  void snapshot(SnapshotScope scope, Snapshot& snapshot) final;
  void restore(std::span<const StatePiece> pieces) final;

 protected:
  /// Emits a little from the start of `range`, and moves `begin` past it. A `glance` is only to learn the time.
  virtual void read(Range& range, bool glance) = 0;

  std::uint64_t file_of(int split) const { return ranges_[splits_[split].second - 1].file; }

  /// Share `index` of `parts` equal shares of `total`.
  static Range share(std::uint64_t total, int index, int parts);

 private:
  int start() final;
  Read read(int split) final;

  std::vector<Range> ranges_;
  std::vector<std::pair<std::size_t, std::size_t>> splits_;  // the ranges that each has left, from and up to
};

}  // namespace weir::detail
