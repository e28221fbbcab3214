#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <source_location>
#include <string>
#include <string_view>

namespace weir::detail {

/// Joins text and integers. `std::format` would add seconds to the compile time of every file.
template <class... Parts>
std::string concat(const Parts&... parts) {
  std::string joined;
  const auto append = [&]<class Part>(const Part& part) {
    if constexpr (std::integral<Part> && !std::same_as<Part, char>) {
      joined += std::to_string(part);
    } else {
      joined += part;
    }
  };
  (append(parts), ...);
  return joined;
}

/// `spell(item)` for each item, with `separator` between them.
template <class Items, class Spell>
std::string join(const Items& items, std::string_view separator, Spell spell) {
  std::string joined;
  bool first = true;
  for (const auto& item : items) {
    joined += concat(first ? "" : separator, spell(item));
    first = false;
  }
  return joined;
}

template <class Items>
std::string join(const Items& items, std::string_view separator) {
  return join(items, separator, [](const auto& item) { return item; });
}

/// Of ASCII letters only, whatever the locale.
std::string lower_case(std::string_view text);

/// With zeros in front, so that names order as their numbers do.
std::string padded(std::uint64_t number, std::size_t width);

/// Empty unless all of the text is a number.
std::optional<std::uint64_t> parse_number(std::string_view text);

/// "1 task", "2 tasks".
std::string counted(std::size_t count, std::string_view noun);

/// "1.5 GiB".
std::string spell_bytes(std::size_t bytes);

/// "job.cpp:12".
std::string spell_site(const std::source_location& site);

/// Escapes control characters, so that a user's text cannot break a line or drive a terminal.
std::string one_line(std::string_view text);

}  // namespace weir::detail
