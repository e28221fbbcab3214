#pragma once

#include <string>
#include <string_view>
#include <tuple>

namespace weir::detail {

// Binding packs are standard from C++26. GCC 16 and Clang offer them in C++23, which spares users a dependency.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wc++26-extensions"

/// References to the fields of a struct, pair, tuple or array.
template <class T>
constexpr auto fields_of(const T& value) {
  [[maybe_unused]] const auto& [... fields] = value;
  // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): the analyzer does not know binding packs
  return std::tuple<const decltype(fields)&...>(fields...);
}

#pragma GCC diagnostic pop

/// Gives the fields of a `T` constant addresses without constructing one.
template <class T>
union Specimen {
  constexpr Specimen() : nothing() {}
  constexpr ~Specimen() {}  // NOLINT(modernize-use-equals-default): the default would be deleted
  char nothing;
  T value;
};

template <class T>
inline constexpr Specimen<T> specimen;

template <class Field>
struct AddressOf {
  const Field* field;
};

/// The compiler spells a template argument out, and the address of a field ends with the field's name.
template <auto address>
const char* spelling() {
  return __PRETTY_FUNCTION__;
}

std::string last_identifier(std::string_view spelling);

template <class T, std::size_t index>
std::string field_name() {
  return last_identifier(spelling<AddressOf{&std::get<index>(fields_of(specimen<T>.value))}>());
}

}  // namespace weir::detail
