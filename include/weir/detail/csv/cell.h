#pragma once

#include <bit>
#include <chrono>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "weir/detail/short_text.h"
#include "weir/schema.h"

/// Reading one cell. Plain numbers and dates take a path of a few instructions, and all else goes to the library.
namespace weir::detail {

/// Unless it was quoted, eight bytes can be loaded from any place in it.
struct Cell {
  const char* data;
  std::uint32_t size;
  bool quoted;

  /// Without the blanks around it.
  std::string_view text() const {
    const bool plain = quoted || (size > 0 && static_cast<unsigned char>(data[0]) > ' ' &&
                                  static_cast<unsigned char>(data[size - 1]) > ' ');
    return plain ? std::string_view(data, size) : trimmed();
  }

  std::string_view trimmed() const;
};

/// The cell's address tells its row and column.
struct BadCell {
  const Cell* cell;
  std::string cause;
};

__int128_t parse_integer(const Cell& cell, __int128_t least, __int128_t most);
bool parse_bool(const Cell& cell);
char parse_char(const Cell& cell);
float parse_float(const Cell& cell);
double parse_double(const Cell& cell);
std::int64_t parse_decimal(const Cell& cell, std::int64_t units_in_one);

/// The number of units since 1970.
std::int64_t parse_timestamp(const Cell& cell, Schema::Unit unit);

inline constexpr std::uint64_t each_byte = 0x0101010101010101;

/// Takes digits, each less '0', in the top bytes of a word. Any other byte leaves a mark in `bad`.
inline std::uint64_t digits_value(std::uint64_t word, std::uint64_t& bad) {
  bad |= (word | (word + 0x76 * each_byte)) & 0x80 * each_byte;
  word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
  word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
  return static_cast<std::uint32_t>(word * 10'000 + (word >> 32));
}

inline std::uint64_t load_digits(const char* text) { return load<std::uint64_t>(text) ^ '0' * each_byte; }

template <class Integer>
[[gnu::always_inline]] inline Integer read_integer(const Cell& cell) {
  using Limits = std::numeric_limits<Integer>;
  if (!cell.quoted) [[likely]] {
    const bool negative = cell.data[0] == '-';
    const char* digits = cell.data + negative;
    const std::uint32_t count = cell.size - negative;
    std::uint64_t bad = count - 1 >= 16;
    const std::uint64_t first = digits_value(load_digits(digits) << (-8 * count & 63), bad);
    const auto size = static_cast<std::int64_t>(
        count <= 8 || bad ? first : first * 100'000'000 + digits_value(load_digits(digits + count - 8), bad));
    const std::int64_t value = (size ^ -std::int64_t{negative}) + negative;
    if (!bad && value >= __int128_t{Limits::min()} && value <= __int128_t{Limits::max()}) [[likely]] {
      return static_cast<Integer>(value);
    }
  }
  return static_cast<Integer>(parse_integer(cell, Limits::min(), Limits::max()));
}

inline double read_double(const Cell& cell) {
  static constexpr double powers[8] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7};
  if (cell.quoted) return parse_double(cell);
  const bool negative = cell.data[0] == '-';
  const std::uint32_t count = cell.size - negative;
  if (count - 2 >= 7) return parse_double(cell);
  // The point drops out as the digits before it move up. Both operands of the division are exact, so it rounds right.
  const std::uint64_t word = load_digits(cell.data + negative) << (64 - 8 * count);
  const std::uint64_t marked = word ^ ('.' ^ '0') * each_byte;
  const std::uint64_t points = (marked - each_byte) & ~marked & 0x80 * each_byte;
  const std::uint64_t through_point = points ? points ^ (points - 1) : 0;
  std::uint64_t bad = 0;
  const auto digits =
      static_cast<std::int64_t>(digits_value((word << 8 & through_point) | (word & ~through_point), bad));
  if (bad) return parse_double(cell);
  const double size = static_cast<double>(digits) / powers[points ? 7 - std::countr_zero(points) / 8 : 0];
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(size) | std::uint64_t{negative} << 63);
}

inline std::chrono::year_month_day read_date(const Cell& cell) {
  using namespace std::chrono;
  if (cell.size == 10 && !cell.quoted && cell.data[4] == '-' && cell.data[7] == '-') [[likely]] {
    const std::uint64_t word = load<std::uint32_t>(cell.data) |
                               std::uint64_t{load<std::uint16_t>(cell.data + 5)} << 32 |
                               std::uint64_t{load<std::uint16_t>(cell.data + 8)} << 48;
    std::uint64_t bad = 0;
    const auto digits = static_cast<unsigned>(digits_value(word ^ '0' * each_byte, bad));
    const year_month_day date{year(static_cast<int>(digits / 10'000)), month(digits / 100 % 100), day(digits % 100)};
    if (!bad && date.month().ok() && (static_cast<unsigned>(date.day()) - 1 < 28 || date.ok())) return date;
  }
  return sys_days(days(parse_timestamp(cell, {days::period::num, 1})));
}

}  // namespace weir::detail
