#pragma once

#include <algorithm>
#include <cstdint>

namespace bench {

inline constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
inline constexpr std::uint64_t first_mixer = 0xbf58476d1ce4e5b9;
inline constexpr std::uint64_t second_mixer = 0x94d049bb133111eb;

/// The finalizer of SplitMix64.
constexpr std::uint64_t mix(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * first_mixer;
  bits = (bits ^ (bits >> 27)) * second_mixer;
  return bits ^ (bits >> 31);
}

/// A seeded bijection on [0, 2^bits): distinct values give distinct, scattered results.
constexpr std::uint64_t scatter(std::uint64_t value, int bits, std::uint64_t seed) {
  const std::uint64_t mask = (std::uint64_t{1} << bits) - 1;
  value = (value + mix(seed + 1)) & mask;
  for (const std::uint64_t multiplier : {first_mixer, second_mixer, golden_ratio}) {
    value = (value * multiplier) & mask;
    value ^= value >> (bits / 2);
  }
  return value;
}

/// Each dataset draws from a sequence of its own, so that it can be generated alone.
enum class Sequence { text = 1, pairs, customers, orders, records, edges, points, bids, auctions, visits };

/// SplitMix64. The standard distributions would give different files with different libraries.
class Random {
 public:
  Random(std::uint64_t seed, Sequence sequence) : state_(mix(mix(seed) + static_cast<std::uint64_t>(sequence))) {}

  std::uint64_t next() {
    state_ += golden_ratio;
    return mix(state_);
  }

  /// Uniform on [0, limit).
  std::uint64_t below(std::uint64_t limit) {
    return static_cast<std::uint64_t>((static_cast<unsigned __int128>(next()) * limit) >> 64);
  }

  bool one_in(std::uint64_t chances) { return below(chances) == 0; }

  /// Uniform on [0, 1).
  double unit() { return static_cast<double>(next() >> 11) * 0x1p-53; }

  /// floor(limit * unit()^power): the higher the power, the likelier a small result.
  std::uint64_t skewed(std::uint64_t limit, int power) {
    const double base = unit();
    double fraction = base;
    for (int i = 1; i < power; ++i) fraction *= base;
    return std::min(limit - 1, static_cast<std::uint64_t>(static_cast<double>(limit) * fraction));
  }

 private:
  std::uint64_t state_;
};

}  // namespace bench
