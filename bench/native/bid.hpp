#pragma once

#include "machine.hpp"

namespace bench {

struct Bid {
  u64 auction;
  u64 price;
  u64 time;
};

/// The value of the 1 to 8 digits before `end`. Each step joins neighbouring lanes, all at once.
[[gnu::always_inline]] inline u64 parse_up_to_8_digits(const char* end, u32 count) {
  const u64 digits = load_8_bytes(end - 8) & (u64{0x0f0f0f0f0f0f0f0f} << (64 - 8 * count));
  const u64 pairs = ((digits * ((u64{10} << 8) + 1)) >> 8) & 0x00ff00ff00ff00ff;
  const u64 quads = ((pairs * ((u64{100} << 16) + 1)) >> 16) & 0x0000ffff0000ffff;
  return (quads * ((u64{10'000} << 32) + 1)) >> 32;
}

/// The value of the 1 to 16 digits before `end`.
[[gnu::always_inline]] inline u64 parse_digits(const char* end, u32 count) {
  if (count <= 8) return parse_up_to_8_digits(end, count);
  return parse_up_to_8_digits(end - 8, count - 8) * 100'000'000 + parse_up_to_8_digits(end, 8);
}

/// Reads `auction,bidder,price,ts`, which must be well formed and under 64 bytes, and moves `line` to the next one.
[[gnu::always_inline]] inline Bid parse_bid(const char*& line) {
  u64 separators = match_64_bytes(line, [](__m256i bytes) { return _mm256_cmpgt_epi8(_mm256_set1_epi8('0'), bytes); });
  const u32 auction_end = pop_lowest_bit(separators);
  const u32 bidder_end = pop_lowest_bit(separators);
  const u32 price_end = pop_lowest_bit(separators);
  const u32 time_end = pop_lowest_bit(separators);
  const Bid bid{.auction = parse_digits(line + auction_end, auction_end),
                .price = parse_digits(line + price_end, price_end - bidder_end - 1),
                .time = parse_digits(line + time_end, time_end - price_end - 1)};
  line += time_end + 1;
  return bid;
}

}  // namespace bench
