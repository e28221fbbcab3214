#pragma once

#include <bit>
#include <cmath>

#include "weir/detail/codec/shape.h"

namespace weir::detail {

template <class T>
struct Shape<T, Form::number> {
  using Parts = TypeList<>;
  static constexpr bool allocates = false;

  [[gnu::cold]] static Schema schema() {
    using enum Schema::Kind;
    if constexpr (std::same_as<T, bool>) return {.kind = boolean};
    const auto kind = std::floating_point<T> ? floating : std::is_signed_v<T> ? signed_integer : unsigned_integer;
    return {.kind = kind, .bits = 8 * sizeof(T)};
  }

  static void encode(T value, ByteWriter& out) { out.write_fixed(value); }

  static T decode(ByteReader& in) {
    if constexpr (std::same_as<T, bool>) {
      return in.read_choice(2) == 1;
    } else {
      return in.read_fixed<T>();
    }
  }

  /// By value, so that a key keeps its hash when its type is widened.
  static std::uint64_t hash(T value, std::uint64_t seed) {
    if constexpr (std::floating_point<T>) {
      constexpr std::uint64_t any_nan = 0x7ff8000000000000;
      const auto bits = std::bit_cast<std::uint64_t>(static_cast<double>(value));
      return hash_word(std::isnan(value) ? any_nan : value == 0 ? 0 : bits, seed);
    } else {
      return hash_word(static_cast<std::uint64_t>(value), seed);
    }
  }

  static std::uint64_t prefix(T value) {
    constexpr std::uint64_t sign = std::uint64_t{1} << 63;
    if constexpr (std::floating_point<T>) {
      const auto bits = std::bit_cast<std::uint64_t>(static_cast<double>(value));
      return std::isnan(value) ? UINT64_MAX : value < 0 ? ~bits : bits | sign;
    } else {
      return static_cast<std::uint64_t>(value) ^ (std::is_signed_v<T> ? sign : 0);
    }
  }

  static bool equal(T a, T b) { return compare(a, b) == 0; }

  static std::weak_ordering compare(T a, T b) {
    if constexpr (std::floating_point<T>) {
      return a < b ? std::weak_ordering::less : b < a ? std::weak_ordering::greater : std::isnan(a) <=> std::isnan(b);
    } else {
      return a <=> b;
    }
  }
};

/// `Text` and `std::string` differ only in how they lie in memory.
template <class T>
struct Shape<T, Form::text> {
  using Parts = TypeList<>;
  static constexpr bool allocates = true;

  [[gnu::cold]] static Schema schema() { return {.kind = Schema::Kind::text}; }

  static void encode(std::string_view text, ByteWriter& out) {
    out.write_size(text.size());
    out.write(text);
  }

  static T decode(ByteReader& in) { return T(in.read(in.read_size())); }

  static std::uint64_t hash(const T& text, std::uint64_t seed) {
    if constexpr (std::same_as<T, Text>) {
      return TextAccess::is_short(text) ? hash_words(TextAccess::words(text), seed) : hash_long_text(text, seed);
    } else {
      return hash_text(text, seed);
    }
  }

  static std::uint64_t prefix(std::string_view text) {
    return std::byteswap(text.size() >= 8 ? load<std::uint64_t>(text.data()) : pack(text).low);
  }

  static bool equal(const T& a, const T& b) { return a == b; }
  static std::weak_ordering compare(const T& a, const T& b) { return a <=> b; }

  static std::size_t heap_bytes(const T& text) {
    if constexpr (std::same_as<T, Text>) {
      return TextAccess::is_short(text) ? 0 : allocation(text.size());
    } else {
      return text.capacity() <= T().capacity() ? 0 : allocation(text.capacity() + 1);
    }
  }
};

}  // namespace weir::detail
