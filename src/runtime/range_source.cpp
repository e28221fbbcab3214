#include "weir/detail/runtime/range_source.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "weir/codec.h"

namespace weir::detail {

namespace {

/// Ranges of one size at even steps, which is how chunks are dealt.
struct Stride {
  std::uint64_t file = 0;
  std::uint64_t begin = 0;
  std::uint64_t size = 0;
  std::uint64_t step = 0;
  std::uint64_t count = 1;
};

bool extend(Stride& stride, const Range& range) {
  if (range.file != stride.file || range.end - range.begin != stride.size) return false;
  if (stride.count == 1) stride.step = range.begin - stride.begin;
  const bool fits = range.begin == stride.begin + stride.count * stride.step;
  stride.count += fits;
  return fits;
}

void sort(std::vector<Range>& ranges) {
  std::ranges::sort(ranges, {}, [](const Range& range) { return std::pair(range.file, range.begin); });
}

}  // namespace

int RangeSource::start() {
  std::erase_if(ranges_, [](const Range& range) { return range.begin >= range.end; });
  sort(ranges_);
  for (std::size_t at = 0; at < ranges_.size(); ++at) {
    if (at == 0 || ranges_[at].file != ranges_[at - 1].file) splits_.emplace_back(at, at);
    ++splits_.back().second;
  }
  return static_cast<int>(splits_.size());
}

Read RangeSource::read(int split) {
  if (task().draining.stop_requested()) return Read::done;
  auto& [next, end] = splits_[split];
  Range& range = ranges_[next];
  read(range, splits_.size() > 1 && is_awaited(split));
  next += range.begin >= range.end;
  return next == end ? Read::done : Read::more;
}

std::vector<StateSpec> RangeSource::states(const Schema& (*input)()) {
  return {{StateKind::splits, schema_of<Stride>}, {StateKind::inputs, input}};
}

std::vector<std::uint64_t> RangeSource::files_in(std::span<const std::string> splits) {
  return {std::from_range,
          splits | std::views::transform([](const std::string& bytes) { return decode<Stride>(bytes).file; })};
}

void RangeSource::snapshot(const Barrier& barrier) {
  std::vector<Stride> strides;
  for (const Range& range : ranges_) {
    if (range.begin < range.end && (strides.empty() || !extend(strides.back(), range)))
      strides.push_back({range.file, range.begin, range.end - range.begin});
  }
  std::vector<StatePiece> pieces;
  pieces.reserve(strides.size());
  for (const Stride& stride : strides) pieces.push_back({encode(stride)});
  journal()->keep(StateKind::splits, std::exchange(pieces, {}));

  if (task().info.index > 0 || (std::exchange(has_described_, true) && barrier.scope == SnapshotScope::changed)) return;
  for (std::string& input : describe_inputs()) pieces.push_back({std::move(input)});
  journal()->keep(StateKind::inputs, std::move(pieces));
}

void RangeSource::restore() {
  if (!journal()->has_saved(StateKind::splits)) return;
  const std::vector<std::string> inputs(std::from_range,
                                        journal()->all(StateKind::inputs) | std::views::transform(&StatePiece::bytes));
  const std::vector<std::optional<std::uint64_t>> files = find_inputs(inputs);

  const bool deals_anew = journal()->is_rescaled() || one_reader_;
  std::vector<Range> left;
  for (const StatePiece& piece : deals_anew ? journal()->all(StateKind::splits) : journal()->share(StateKind::splits)) {
    const auto [file, begin, size, step, count] = decode<Stride>(piece.bytes);
    for (std::uint64_t at = 0; at < count; ++at)
      left.push_back({files.at(file).value(), begin + at * step, begin + at * step + size});
  }
  sort(left);

  // What it was dealt of files that are new stays.
  const std::set<std::optional<std::uint64_t>> known(std::from_range, files);
  std::erase_if(ranges_, [&](const Range& range) { return !takes_new_files_ || known.contains(range.file); });
  const TaskInfo& info = task().info;
  for (std::size_t at = 0; at < left.size(); ++at) {
    if (!deals_anew || std::cmp_equal(one_reader_ ? 0 : at % info.parallelism, info.index)) ranges_.push_back(left[at]);
  }
}

Range RangeSource::share(std::uint64_t total, int index, int parts) {
  const auto boundary = [&](int at) { return static_cast<std::uint64_t>(__uint128_t{total} * at / parts); };
  return {0, boundary(index), boundary(index + 1)};
}

}  // namespace weir::detail
