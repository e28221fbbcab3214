#pragma once

#include <array>
#include <chrono>
#include <optional>

#include "weir/codec.h"

/// Which types are a cell of a CSV file, and which a row of them.
namespace weir::detail {

template <class T>
concept TimePoint = is_instance<T, std::chrono::time_point> && requires(Schema schema) { Codec<T>::annotate(schema); };

template <class T>
concept FixedPoint = requires { T::from_units(0).units(); };

template <class T>
consteval bool is_cell() {
  constexpr Form form = form_of<T>();
  if constexpr (form == Form::represented) {
    return is_cell<typename Shape<T>::Representation>();
  } else if constexpr (form == Form::optional) {
    return form_of<typename T::value_type>() != Form::optional && is_cell<typename T::value_type>();
  } else {
    return form == Form::number || form == Form::text;
  }
}

template <class T>
consteval bool is_row() {
  if constexpr (form_of<T>() == Form::record || form_of<T>() == Form::represented) {
    return []<class... Parts>(TypeList<Parts...>) {
      return sizeof...(Parts) > 0 && (is_row<Parts>() && ...);
    }(typename Shape<T>::Parts{});
  } else {
    return is_cell<T>();
  }
}

template <class T>
inline constexpr bool is_std_array = false;
template <class Item, std::size_t size>
inline constexpr bool is_std_array<std::array<Item, size>> = true;

template <class T>
consteval bool require_csv_row() {
  if constexpr (require_encodable<T>()) {
    static_assert(is_row<T>(),
                  "a CSV row is a struct, pair, tuple or array of numbers, text, times and optionals of these, not of "
                  "lists or variants");
    return is_row<T>();
  } else {
    return false;
  }
}

}  // namespace weir::detail
