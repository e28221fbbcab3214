#include "weir/detail/runtime/split_source.h"

namespace weir::detail {

Poll SplitSource::poll() {
  while (!splits_.empty() && splits_.front().begin >= splits_.front().end) splits_.pop_front();
  if (splits_.empty()) return {Poll::Status::done};
  read(splits_.front());
  return {Poll::Status::more};
}

void SplitSource::snapshot(SnapshotScope, Snapshot& snapshot) {
  for (const auto& [file, begin, end] : splits_) {
    if (begin >= end) continue;
    ByteWriter out;
    for (const std::uint64_t number : {file, begin, end}) out.write_size(number);
    snapshot.push_back({.kind = StatePiece::Kind::split, .bytes = out.take()});
  }
}

void SplitSource::restore(std::span<const StatePiece> pieces) {
  splits_.clear();
  for (const StatePiece& piece : pieces) {
    ByteReader in(piece.bytes);
    splits_.push_back({in.read_size(), in.read_size(), in.read_size()});
  }
}

Split SplitSource::share(std::uint64_t total, int index, int parts) {
  const auto boundary = [&](int at) { return static_cast<std::uint64_t>(__uint128_t{total} * at / parts); };
  return {0, boundary(index), boundary(index + 1)};
}

}  // namespace weir::detail
