#pragma once

#include <bit>
#include <compare>
#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>
#include <utility>

#include "weir/detail/short_text.h"

namespace weir {

namespace detail {

// Text that is not short has its address in `low`, and in `high` its size and one of these.
inline constexpr std::uint64_t owned_text = std::uint64_t{1} << 63;
inline constexpr std::uint64_t borrowed_text = std::uint64_t{1} << 62;

inline Words refer(std::string_view text, std::uint64_t tag) {
  return {std::bit_cast<std::uint64_t>(text.data()), text.size() | tag};
}

/// Short text, or bytes that the engine keeps alive for as long as the `Text` made from them stays in its batch.
struct Loan {
  explicit Loan(std::string_view text)
      : words(text.size() <= short_text_limit ? pack(text) : refer(text, borrowed_text)) {}
  explicit Loan(Words short_text) : words(short_text) {}

  Words words;
};

}  // namespace detail

/// An immutable string of 16 bytes. Up to 15 bytes of text lie inside it, so short keys never allocate.
///
/// The engine may hand a function a `Text` that points into one of its buffers. Copying or moving that gives a `Text`
/// that owns its bytes, so it is always safe to keep. A view of a `Text` lives only as long as the `Text` stays put.
class Text {
 public:
  Text() = default;
  Text(std::string_view text) : words_(text.size() <= detail::short_text_limit ? detail::pack(text) : own(text)) {}
  Text(const char* text) : Text(std::string_view(text)) {}
  Text(const std::string& text) : Text(std::string_view(text)) {}
  explicit Text(detail::Loan loan) : words_(loan.words) {}

  Text(const Text& other) : words_(other.is_short() ? other.words_ : own(other.view())) {}
  Text(Text&& other) noexcept : words_(other.is_short() ? other.words_ : other.surrender()) {}
  Text& operator=(Text other) noexcept {
    std::swap(words_, other.words_);
    return *this;
  }
  ~Text() {
    if (words_.high & detail::owned_text) delete[] std::bit_cast<const char*>(words_.low);
  }

  const char* data() const {
    return is_short() ? reinterpret_cast<const char*>(&words_) : std::bit_cast<const char*>(words_.low);
  }
  std::size_t size() const { return is_short() ? words_.high >> 56 : words_.high & (detail::borrowed_text - 1); }
  bool empty() const { return words_.high == 0; }
  const char* begin() const { return data(); }
  const char* end() const { return data() + size(); }
  char operator[](std::size_t index) const { return data()[index]; }

  std::string_view view() const { return {data(), size()}; }
  std::string str() const { return std::string(view()); }
  operator std::string_view() const { return view(); }
  operator std::string() const { return str(); }

  template <std::convertible_to<std::string_view> Other>
  bool operator==(const Other& other) const {
    if constexpr (std::same_as<Other, Text>) {
      if (is_short()) [[likely]] {
        return ((words_.low ^ other.words_.low) | (words_.high ^ other.words_.high)) == 0;
      }
    }
    return view() == std::string_view(other);
  }

  /// By unsigned bytes, which for UTF-8 is by code point.
  template <std::convertible_to<std::string_view> Other>
  std::strong_ordering operator<=>(const Other& other) const {
    return view() <=> std::string_view(other);
  }

  template <class Traits>
  friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, const Text& text) {
    return out << text.view();
  }

 private:
  friend struct detail::TextAccess;

  [[gnu::cold]] static detail::Words own(std::string_view text);
  [[gnu::cold]] detail::Words surrender();
  bool is_short() const { return words_.high < detail::borrowed_text; }

  detail::Words words_;
};

namespace detail {

struct TextAccess {
  static bool is_short(const Text& text) { return text.is_short(); }
  static Words words(const Text& text) { return text.words_; }
};

}  // namespace detail
}  // namespace weir

template <>
struct std::hash<weir::Text> : std::hash<std::string_view> {};
