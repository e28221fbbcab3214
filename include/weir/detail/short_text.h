#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace weir::detail {

static_assert(std::endian::native == std::endian::little && sizeof(void*) == 8,
              "Weir needs a 64-bit little-endian CPU");

struct TextAccess;

struct Words {
  std::uint64_t low = 0;
  std::uint64_t high = 0;
};

inline constexpr std::size_t short_text_limit = 15;

template <class Word>
Word load(const char* bytes) {
  Word word;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

/// Short text, padded with zeros, with its size in the last byte.
///
/// The lengths of words are too random for a branch predictor, so every load happens whatever the size, and those
/// that would leave the text read zeros instead.
inline Words pack(std::string_view text) {
  static constexpr char zeros[32] = {};
  const std::size_t size = text.size();
  const auto if_at_least = [&](std::size_t needed) {
    const auto spare = std::bit_cast<std::uintptr_t>(zeros + 8);
    const std::uintptr_t keep = -std::uintptr_t{size >= needed};
    return std::bit_cast<const char*>(spare ^ ((spare ^ std::bit_cast<std::uintptr_t>(text.data())) & keep));
  };
  const auto byte = [](const char* bytes, std::size_t at) {
    return std::uint64_t{static_cast<unsigned char>(bytes[at])} << (8 * at);
  };
  if (size == 0) [[unlikely]] {
    return {};
  }
  const char* one = text.data();
  const char* four = if_at_least(4);
  const char* eight = if_at_least(8);
  const std::size_t second = (size >= 8 ? 8 : size) - 4;
  const std::uint64_t low =
      byte(one, 0) | byte(one, size > 1) | byte(one, size > 2 ? 2 : 0) | load<std::uint32_t>(four) |
      std::uint64_t{load<std::uint32_t>(four + std::bit_cast<std::ptrdiff_t>(second))} << (8 * second & 63);
  const std::uint64_t high = load<std::uint64_t>(eight + size - 8) >> 8 >> (8 * (15 - size) & 63);
  return {low, high | std::uint64_t{size} << 56};
}

}  // namespace weir::detail
