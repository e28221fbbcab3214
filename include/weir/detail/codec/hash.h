#pragma once

#include <cstdint>
#include <string_view>

#include "weir/detail/short_text.h"

namespace weir::detail {

inline std::uint64_t fold(std::uint64_t a, std::uint64_t b) {
  const __uint128_t product = __uint128_t{a} * b;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
}

/// Both ends of the result must be well mixed: key groups use the high bits, and tables the low.
inline std::uint64_t hash_words(Words words, std::uint64_t seed) {
  return fold(fold(words.low ^ seed ^ 0x9e3779b97f4a7c15, words.high ^ 0xbf58476d1ce4e5b9), 0x94d049bb133111eb);
}

inline std::uint64_t hash_word(std::uint64_t word, std::uint64_t seed) { return hash_words({word, 0}, seed); }

std::uint64_t hash_long_text(std::string_view text, std::uint64_t seed);

inline std::uint64_t hash_text(std::string_view text, std::uint64_t seed) {
  return text.size() <= short_text_limit ? hash_words(pack(text), seed) : hash_long_text(text, seed);
}

/// Which of `ranges` equal ranges of hashes holds this one: its key group, or its partition.
inline std::uint32_t hash_range(std::uint64_t hash, std::uint32_t ranges) {
  return static_cast<std::uint32_t>(__uint128_t{hash} * ranges >> 64);
}

}  // namespace weir::detail
