#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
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
/// of them, and a description of each file.
class RangeSource : public Source {
 public:
  RangeSource(const Placement& placement, std::vector<Range> ranges)
      : Source(placement, false),
        ranges_(std::move(ranges)),
        one_reader_(placement.one_reader),
        takes_new_files_(!placement.feeds_side_input) {}

  void snapshot(const Barrier& barrier) final;
  void restore() final;

  /// `input` is the schema of a file's description.
  static std::vector<StateSpec> states(const Schema& (*input)());

  /// The files that saved splits have ranges of.
  static std::vector<std::uint64_t> files_in(std::span<const std::string> splits);

 protected:
  /// Emits a little from the start of `range`, and moves `begin` past it. A `glance` is only to learn the time.
  virtual void read(Range& range, bool glance) = 0;

  virtual std::vector<std::string> describe_inputs() = 0;

  /// The number that each of the files so described has now.
  virtual std::vector<std::optional<std::uint64_t>> find_inputs(std::span<const std::string> saved) = 0;

  std::uint64_t file_of(int split) const { return ranges_[splits_[split].second - 1].file; }

  /// Share `index` of `parts` equal shares of `total`.
  static Range share(std::uint64_t total, int index, int parts);

 private:
  int start() final;
  Read read(int split) final;

  std::vector<Range> ranges_;
  std::vector<std::pair<std::size_t, std::size_t>> splits_;  // the ranges that each has left, from and up to
  bool one_reader_;
  bool takes_new_files_;
  bool has_described_ = false;
};

}  // namespace weir::detail
