#include "runtime/checkpoint/compactor.h"

#include "codec/encoded.h"

namespace weir::detail {
namespace {

/// The oldest segment that those after it outweigh three times. So a change is rewritten once for each fourfold growth.
std::optional<std::size_t> first_to_merge(const std::vector<Segment>& table) {
  constexpr std::size_t fewest = 8;
  // A file costs about as much as this, however little it holds.
  constexpr std::uint64_t least_bytes = 4 << 10;
  std::optional<std::size_t> first;
  std::uint64_t later = 0;
  for (std::size_t at = table.size(); at-- > 0;) {
    const std::uint64_t bytes = table[at].bytes + least_bytes;
    if (table.size() - at >= fewest && later >= 3 * bytes) first = at;
    later += bytes;
  }
  return first;
}

}  // namespace

void Compactor::consider(SavedState& state) {
  constexpr std::size_t most_at_once = 256;
  const std::optional<std::size_t> first = first_to_merge(state.table);
  if (output_ || !first) return;
  const std::vector<Segment> inputs(
      std::from_range, std::span(state.table).subspan(*first, std::min(state.table.size() - *first, most_at_once)));
  output_ = folder_.new_segment_name();
  thread_ = std::jthread([this, &state, first = *first, inputs, name = *output_,
                          schema = decode_schema(state.schema)](const std::stop_token& stop) {
    const Folder& folder = folder_.folder();
    try {
      const Segment merged = write_segment(folder, name, [&](const OnChange& add) {
        merge(folder, inputs, schema, first == 0, {}, [&](const Change& change) {
          if (stop.stop_requested()) throw Cancelled();
          add(change);
        });
      });
      folder.files->sync(folder / name);
      mailbox_.post([=, this, &state, count = std::ssize(inputs)] {
        if (!std::exchange(output_, std::nullopt)) return;
        const auto place = state.table.begin() + static_cast<std::ptrdiff_t>(first);
        *place = merged;
        state.table.erase(place + 1, place + count);
      });
    } catch (...) {
      if (!stop.stop_requested())
        mailbox_.post([failure = std::current_exception()] { std::rethrow_exception(failure); });
    }
  });
}

void Compactor::stop() {
  thread_ = {};
  output_.reset();
}

}  // namespace weir::detail
