#include "base/strings.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace weir::detail {

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& byte : lower) byte = byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte - 'A' + 'a') : byte;
  return lower;
}

std::string padded(std::uint64_t number, std::size_t width) {
  const std::string digits = std::to_string(number);
  return std::string(width - std::min(width, digits.size()), '0') + digits;
}

std::optional<std::uint64_t> parse_number(std::string_view text) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

std::string counted(std::size_t count, std::string_view noun) {
  return concat(count, ' ', noun, count == 1 ? "" : "s");
}

std::string spell_bytes(std::size_t bytes) {
  constexpr std::array units{"bytes", "KiB", "MiB", "GiB", "TiB"};
  std::size_t unit = 0;
  while (unit + 1 < units.size() && bytes >> (10 * unit) >= 1024) ++unit;
  const std::size_t whole = bytes >> (10 * unit);
  const std::size_t tenths = (bytes - (whole << (10 * unit))) * 10 >> (10 * unit);
  return concat(whole, tenths ? concat('.', tenths) : "", ' ', units[unit]);
}

std::string spell_site(const std::source_location& site) {
  const std::string_view path = site.file_name();
  return concat(path.substr(path.rfind('/') + 1), ':', site.line());
}

std::string one_line(std::string_view text) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string line;
  for (const unsigned char byte : text) {
    if (byte == '\n') {
      line += "\\n";
    } else if (byte < ' ' || byte == 127) {
      line += concat("\\x", digits[byte / 16], digits[byte % 16]);
    } else {
      line += static_cast<char>(byte);
    }
  }
  return line;
}

}  // namespace weir::detail
