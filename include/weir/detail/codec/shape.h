#pragma once

#include <compare>
#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <variant>

#include "weir/detail/codec/bytes.h"
#include "weir/detail/codec/hash.h"
#include "weir/schema.h"
#include "weir/text.h"

namespace weir {

/// Specialise this to teach Weir a type, by converting it to and from one that Weir knows:
///
///     template <> struct weir::Codec<Celsius> {
///       static double to(const Celsius& c) { return c.degrees(); }
///       static Celsius from(double degrees) { return Celsius(degrees); }
///     };
///
/// The type's encoding, hash, equality, order, size and schema are then those of its representation.
template <class T>
struct Codec {};

template <class T>
class Group;

namespace detail {

template <class T, template <class...> class Template>
inline constexpr bool is_instance = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is_instance<Template<Arguments...>, Template> = true;

template <class T>
concept Container = requires(T items, T::value_type item) {
  typename T::allocator_type;
  items.size();
  items.insert(items.end(), std::move(item));
};

template <class Derived>
struct AnyBaseOf {
  template <class Base>
    requires std::is_base_of_v<Base, Derived> && (!std::same_as<Base, Derived>)
  operator Base() const;
  template <class Other>
    requires(!std::is_base_of_v<Other, Derived>)
  operator Other() const = delete;
};

template <class T>
concept TupleLike = requires { std::tuple_size<T>::value; };

template <class T>
concept PlainStruct = std::is_class_v<T> && std::is_aggregate_v<T> && !requires { T{AnyBaseOf<T>{}}; };

enum class Form { unknown, represented, number, text, optional, variant, collection, record };

template <class T>
consteval Form form_of() {
  if constexpr (std::is_const_v<T> || std::is_reference_v<T> || std::is_array_v<T>) {
    return Form::unknown;
  } else if constexpr (requires(const T& value) { Codec<T>::to(value); }) {
    return Form::represented;
  } else if constexpr (std::is_arithmetic_v<T>) {
    return sizeof(T) <= 8 && (std::integral<T> || sizeof(T) >= 4) ? Form::number : Form::unknown;
  } else if constexpr (std::same_as<T, Text> || std::same_as<T, std::string>) {
    return Form::text;
  } else if constexpr (is_instance<T, std::optional>) {
    return Form::optional;
  } else if constexpr (is_instance<T, std::variant>) {
    return Form::variant;
  } else if constexpr (Container<T> || is_instance<T, Group>) {
    return Form::collection;
  } else if constexpr (TupleLike<T> || PlainStruct<T>) {
    return Form::record;
  } else {
    return Form::unknown;
  }
}

template <class... Types>
struct TypeList {};

/// All that Weir can do with a type. Each form has `Parts` (the types that it is made of), `allocates`, and the
/// functions `schema`, `encode`, `decode`, `hash`, `equal`, `compare` and `heap_bytes`, and perhaps `prefix`.
template <class T, Form = form_of<T>()>
struct Shape;

/// `Outer` are the types being looked into. A type that contains itself would have an endless schema.
template <class T, class... Outer>
consteval bool check_encodable() {
  if constexpr (form_of<T>() == Form::unknown || (std::same_as<T, Outer> || ...)) {
    return false;
  } else {
    return []<class... Parts>(TypeList<Parts...>) {
      return (check_encodable<Parts, T, Outer...>() && ...);
    }(typename Shape<T>::Parts{});
  }
}

template <class T>
inline constexpr bool is_encodable = check_encodable<T>();

template <class T>
consteval bool may_own_memory() {
  if constexpr (is_encodable<T>) {
    return Shape<T>::allocates || []<class... Parts>(TypeList<Parts...>) {
      return (may_own_memory<Parts>() || ...);
    }(typename Shape<T>::Parts{});
  } else {
    return false;
  }
}

/// Zero for a type that Weir cannot look into.
template <class T>
std::size_t heap_bytes(const T& value) {
  if constexpr (may_own_memory<T>()) {
    return Shape<T>::heap_bytes(value);
  } else {
    return 0;
  }
}

/// A number that never orders two values against `compare`, though it may tie where they differ.
template <class T>
std::uint64_t order_prefix(const T& value) {
  if constexpr (requires { Shape<T>::prefix(value); }) {
    return Shape<T>::prefix(value);
  } else {
    return 0;
  }
}

/// What the allocator takes for a block, with its header and rounding.
constexpr std::size_t allocation(std::size_t bytes) { return bytes == 0 ? 0 : (bytes + 23) / 16 * 16; }

/// Guards the API's templates: `if constexpr (require_encodable<T>())` leaves this sentence as the only error.
template <class T>
consteval bool require_encodable() {
  static_assert(
      is_encodable<T>,
      "Weir cannot encode this type: build it from numbers, enums, strings, chrono types, standard containers "
      "and plain structs (no pointers, views, C arrays, base classes or recursion), or specialise weir::Codec");
  return is_encodable<T>;
}

}  // namespace detail
}  // namespace weir
