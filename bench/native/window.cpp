// The practical limit for window: each thread owns a range of event time, so nothing is shuffled.
// Takes no checkpoints, and assumes prices under 2^32.
//
// Time is cut into panes as long as the slide. A window is named by its end: the first pane after it.

#include <algorithm>
#include <limits>
#include <vector>

#include "arguments.hpp"
#include "bid.hpp"
#include "input.hpp"
#include "machine.hpp"
#include "part.hpp"

namespace bench {
namespace {

constexpr u64 slide_ms = 2000;
constexpr u64 disorder_ms = 2000;
constexpr u64 panes_per_window = 5;
constexpr u64 ring_size = 8;  // a window's panes and those still filling, in one AVX2 register

/// One auction's recent panes, in one cache line.
struct alignas(64) Ring {
  u32 counts[ring_size];
  u32 top_prices[ring_size];
};

/// The rings of the auctions that have bids in open windows.
class Auctions {
 public:
  bool empty() const { return ids_.size() == 1; }

  [[gnu::always_inline]] void add(const Bid& bid) {
    const u32 index = slot(bid.auction);
    const u64 pane = bid.time / slide_ms % ring_size;
    Ring& ring = rings_[index != 0 ? index : insert(bid.auction)];
    ++ring.counts[pane];
    ring.top_prices[pane] = std::max(ring.top_prices[pane], static_cast<u32>(bid.price));
  }

  /// Writes the window's rows to `out`, unless that is null. Then forgets its oldest pane, and idle auctions.
  void close_window(u64 window, Part* out) {
    const RowPrefix end_time(window * slide_ms);
    const auto oldest_pane = static_cast<int>((window - panes_per_window) % ring_size);
    const __m256i oldest =
        _mm256_cmpeq_epi32(_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7), _mm256_set1_epi32(oldest_pane));
    u32 kept = 1;
    for (u32 index = 1; index < ids_.size(); ++index) {
      if (out != nullptr) write_row(index, window, end_time, *out);
      const bool has_bids = copy_without(oldest, rings_[index], rings_[kept]);
      ids_[kept] = ids_[index];
      kept += has_bids ? 1 : 0;
    }
    rings_.resize(kept);
    ids_.resize(kept);
    rebuild_slots();
  }

 private:
  /// Copies a ring but for the masked panes, and tells whether any bid is left.
  static bool copy_without(__m256i panes, const Ring& from, Ring& to) {
    const auto* source = reinterpret_cast<const __m256i*>(&from);
    auto* target = reinterpret_cast<__m256i*>(&to);
    const __m256i counts = _mm256_andnot_si256(panes, source[0]);
    const __m256i top_prices = _mm256_andnot_si256(panes, source[1]);
    target[0] = counts;
    target[1] = top_prices;
    return _mm256_testz_si256(counts, counts) == 0;
  }

  void write_row(u32 index, u64 window, const RowPrefix& end_time, Part& out) const {
    const Ring& ring = rings_[index];
    u32 count = 0;
    u32 top_price = 0;
    for (u64 pane = window - panes_per_window; pane != window; ++pane) {
      count += ring.counts[pane % ring_size];
      top_price = std::max(top_price, ring.top_prices[pane % ring_size]);
    }
    if (count == 0) return;
    out.field(end_time);
    out.field(ids_[index]);
    out.field(count);
    out.last_field(top_price);
  }

  /// The auction's slot, or the empty one where it belongs.
  u32& slot(u64 id) {
    u64 position = (id * golden_ratio) >> shift_;
    while (ids_[slots_[position]] != id && slots_[position] != 0) position = (position + 1) & (slots_.size() - 1);
    return slots_[position];
  }

  [[gnu::noinline]] u32 insert(u64 id) {
    const auto index = static_cast<u32>(ids_.size());
    slot(id) = index;
    ids_.push_back(id);
    rings_.emplace_back();
    if (crowded()) rebuild_slots();
    return index;
  }

  void rebuild_slots() {
    while (crowded()) --shift_;
    slots_.assign(slot_count(), 0);
    for (u32 index = 1; index < ids_.size(); ++index) slot(ids_[index]) = index;
  }

  u64 slot_count() const { return u64{1} << (64 - shift_); }
  bool crowded() const { return ids_.size() * 3 > slot_count(); }

  // Slots index `ids_` and `rings_`, whose first entries are unused so that 0 marks an empty slot.
  int shift_ = 50;
  std::vector<u32> slots_ = std::vector<u32>(slot_count());
  std::vector<u64> ids_ = std::vector<u64>(1);
  std::vector<Ring> rings_ = std::vector<Ring>(1);
};

/// One thread's work: the windows in [first_window, end_window), whose bids start near `offset`.
struct Share {
  u64 offset = 0;
  u64 first_window = 0;
  u64 end_window = std::numeric_limits<u64>::max();
};

u64 time_of(const char* line) { return parse_bid(line).time; }

u64 time_at(const Input& input, u64 offset) {
  constexpr u64 after_all_bids = u64{1} << 62;
  const char* line = input.line_at(offset);
  return line < input.end() ? time_of(line) : after_all_bids;
}

std::vector<Share> divide(const Input& input, std::size_t threads) {
  std::vector<Share> shares(threads);
  for (std::size_t thread = 1; thread < threads; ++thread) {
    Share& share = shares[thread];
    Share& previous = shares[thread - 1];
    share.offset = input.size() * thread / threads;
    share.first_window = std::max(previous.first_window, time_at(input, share.offset) / slide_ms);
    previous.end_window = share.first_window;
  }
  return shares;
}

/// Backs up until no earlier line can belong to the share's first window.
const char* first_line(const Input& input, const Share& share) {
  constexpr u64 step = 256 << 10;
  constexpr u64 reach_ms = disorder_ms + panes_per_window * slide_ms;
  u64 offset = share.offset;
  while (offset > 0 && time_at(input, offset) + reach_ms > share.first_window * slide_ms) {
    offset -= std::min(offset, step);
  }
  return input.line_at(offset);
}

/// Adds bids, and returns the line of the first one at or after `time`, or else `end`.
/// This is the hot loop. Inlined, it would lose registers to its caller.
[[gnu::noinline]] const char* add_bids_before(u64 time, const char* line, const char* end, Auctions& auctions) {
  while (line < end) {
    __builtin_prefetch(line + 2048);
    const char* next = line;
    const Bid bid = parse_bid(next);
    if (bid.time >= time) [[unlikely]]
      break;
    auctions.add(bid);
    line = next;
  }
  return line;
}

void write_windows(const Input& input, const Share& share, Part& out) {
  constexpr std::ptrdiff_t release_size = 8 << 20;
  const char* const end = input.end();
  const char* line = first_line(input, share);
  const char* released = line;
  Auctions auctions;
  u64 window = 0;  // the next to close
  const auto close_window = [&] {
    const bool ours = window >= share.first_window && window < share.end_window;
    auctions.close_window(window, ours ? &out : nullptr);
    ++window;
  };

  while (line < end) {
    const u64 first_open = (std::max(time_of(line), disorder_ms) - disorder_ms) / slide_ms + 1;
    while (window < first_open && !auctions.empty()) close_window();
    window = first_open;
    if (window >= share.end_window) return;
    line = add_bids_before(window * slide_ms + disorder_ms, line, end, auctions);
    if (line - released > release_size) {
      input.release(released, line);
      released = line;
    }
  }
  while (!auctions.empty()) close_window();
}

void run(const Arguments& arguments) {
  const Input input(arguments.input);
  const std::vector<Share> shares = divide(input, arguments.threads);
  in_parallel(arguments.threads, [&](std::size_t thread) {
    Part out(arguments.output, thread);
    write_windows(input, shares[thread], out);
  });
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { bench::run(bench::parse_arguments(argc, argv)); }
