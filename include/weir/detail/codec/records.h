#pragma once

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "weir/detail/codec/reflection.h"
#include "weir/detail/codec/shape.h"

namespace weir::detail {

template <class T>
using FieldTuple = decltype(fields_of(std::declval<const T&>()));

template <class T, class = std::make_index_sequence<std::tuple_size_v<FieldTuple<T>>>>
struct RecordShape;

/// Structs, pairs and tuples: field after field. One with no fields takes a byte, so that every value does.
template <class T, std::size_t... index>
struct RecordShape<T, std::index_sequence<index...>> {
  template <std::size_t at>
  using Field = std::remove_cvref_t<std::tuple_element_t<at, FieldTuple<T>>>;

  using Parts = TypeList<Field<index>...>;
  static constexpr bool allocates = false;

  [[gnu::cold]] static Schema schema() {
    Schema schema{.parts = {Shape<Field<index>>::schema()...}};
    if constexpr (!TupleLike<T>) ((schema.parts[index].name = field_name<T, index>()), ...);
    if constexpr (!TupleLike<T> && std::default_initializable<T>) schema.blank = blank;
    return schema;
  }

  static void encode([[maybe_unused]] const T& value, ByteWriter& out) {
    if constexpr (sizeof...(index) == 0) out.write_size(0);
    (Shape<Field<index>>::encode(field<index>(value), out), ...);
  }

  static T decode(ByteReader& in) {
    if constexpr (sizeof...(index) == 0) in.read_choice(1);
    return T{Shape<Field<index>>::decode(in)...};
  }

  static std::uint64_t hash([[maybe_unused]] const T& value, std::uint64_t seed) {
    ((seed = Shape<Field<index>>::hash(field<index>(value), seed)), ...);
    return seed;
  }

  static std::uint64_t prefix(const T& value)
    requires(sizeof...(index) > 0)
  {
    return order_prefix(field<0>(value));
  }

  static bool equal([[maybe_unused]] const T& a, [[maybe_unused]] const T& b) {
    return (Shape<Field<index>>::equal(field<index>(a), field<index>(b)) && ...);
  }

  static std::weak_ordering compare([[maybe_unused]] const T& a, [[maybe_unused]] const T& b) {
    auto order = std::weak_ordering::equivalent;
    std::ignore = (std::is_eq(order = Shape<Field<index>>::compare(field<index>(a), field<index>(b))) && ...);
    return order;
  }

  static std::size_t heap_bytes(const T& value) { return (detail::heap_bytes(field<index>(value)) + ... + 0); }

 private:
  [[gnu::cold]] static std::string blank() {
    ByteWriter out;
    encode(T{}, out);
    return out.take();
  }

  template <std::size_t at>
  static const Field<at>& field(const T& value) {
    return std::get<at>(fields_of(value));
  }
};

template <class T>
struct Shape<T, Form::record> : RecordShape<T> {};

/// A loop, where a record would unroll every item at compile time.
template <class Item, std::size_t size>
  requires(size > 0)
struct Shape<std::array<Item, size>, Form::record> {
  using T = std::array<Item, size>;
  using Inner = Shape<Item>;
  using Parts = TypeList<Item>;
  static constexpr bool allocates = false;

  [[gnu::cold]] static Schema schema() { return {.parts = std::vector(size, Inner::schema())}; }

  static void encode(const T& items, ByteWriter& out) {
    for (const Item& item : items) Inner::encode(item, out);
  }

  static T decode(ByteReader& in) {
    if constexpr (std::default_initializable<Item>) {
      T items;
      for (Item& item : items) item = Inner::decode(in);
      return items;
    } else {
      return RecordShape<T>::decode(in);
    }
  }

  static std::uint64_t hash(const T& items, std::uint64_t seed) {
    for (const Item& item : items) seed = Inner::hash(item, seed);
    return seed;
  }

  static bool equal(const T& a, const T& b) { return compare(a, b) == 0; }

  static std::weak_ordering compare(const T& a, const T& b) {
    return std::lexicographical_compare_three_way(a.begin(), a.end(), b.begin(), b.end(), Inner::compare);
  }

  static std::size_t heap_bytes(const T& items) {
    std::size_t bytes = 0;
    for (const Item& item : items) bytes += detail::heap_bytes(item);
    return bytes;
  }
};

}  // namespace weir::detail
