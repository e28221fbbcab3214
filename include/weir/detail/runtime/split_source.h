#pragma once

#include <cstdint>
#include <deque>

#include "weir/detail/runtime/operator.h"

namespace weir::detail {

/// Rows of a collection, or bytes of one of a source's files.
struct Split {
  std::uint64_t file;
  std::uint64_t begin;
  std::uint64_t end;
};

/// A bounded source that reads splits one after another. Its state is what is left of them.
class SplitSource : public Operator {
 public:
  SplitSource(const Placement& placement, std::deque<Split> splits) : Operator(placement), splits_(std::move(splits)) {}

  Poll poll() final;
  void snapshot(SnapshotScope scope, Snapshot& snapshot) final;
  void restore(std::span<const StatePiece> pieces) final;

 protected:
  /// Emits a little from the start of `split`, and moves `begin` past it.
  virtual void read(Split& split) = 0;

  /// Share `index` of `parts` equal shares of `total`.
  static Split share(std::uint64_t total, int index, int parts);

 private:
  std::deque<Split> splits_;
};

}  // namespace weir::detail
