#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

#include "weir/detail/codec/collections.h"
#include "weir/detail/codec/records.h"
#include "weir/detail/codec/render.h"
#include "weir/detail/codec/represented.h"
#include "weir/detail/codec/scalars.h"
#include "weir/detail/codec/sums.h"

namespace weir {

/// A type that Weir can exchange, keep as state and use as a key: numbers, enums, strings, chrono types, pairs,
/// tuples, optionals, variants, standard containers, plain structs of these, and any type with a `Codec`.
template <class T>
concept Encodable = detail::is_encodable<T>;

/// Changes whenever `hash` does, since stored state is laid out by it.
inline constexpr int hash_version = 1;

/// The same in every process and on every machine. docs/types.md specifies it.
template <Encodable T>
std::uint64_t hash(const T& value) {
  return detail::Shape<T>::hash(value, 0);
}

/// Whether two values are one key. Unlike `==`, all NaNs are equal.
template <Encodable T>
bool equal(const T& a, const T& b) {
  return detail::Shape<T>::equal(a, b);
}

/// A total order that agrees with `equal`. NaN comes last.
template <Encodable T>
std::weak_ordering compare(const T& a, const T& b) {
  return detail::Shape<T>::compare(a, b);
}

/// Orders by `compare`, for `std::map` and `std::sort`.
struct Less {
  template <Encodable T>
  bool operator()(const T& a, const T& b) const {
    return compare(a, b) < 0;
  }
};

/// The bytes that the value takes, with what it owns on the heap.
template <Encodable T>
std::size_t memory_size(const T& value) {
  return sizeof(T) + detail::heap_bytes(value);
}

template <Encodable T>
const Schema& schema_of() {
  static const Schema schema = detail::Shape<T>::schema();
  return schema;
}

template <Encodable T>
std::string encode(const T& value) {
  detail::ByteWriter out;
  detail::Shape<T>::encode(value, out);
  return out.take();
}

/// Throws unless `bytes` holds exactly one value.
template <Encodable T>
T decode(std::string_view bytes) {
  detail::ByteReader in(bytes);
  T value = detail::Shape<T>::decode(in);
  in.expect_end();
  return value;
}

namespace detail {

template <class T>
void append_text(const T& value, ByteWriter& scratch, ByteWriter& out) {
  if constexpr (form_of<T>() == Form::text) {
    out.write(value);
  } else {
    scratch.clear();
    Shape<T>::encode(value, scratch);
    ByteReader in(scratch.view());
    render(schema_of<T>(), in, out);
  }
}

}  // namespace detail

/// The form that `print` and text output use: text as it is, and a pair or struct as `(a,b)`.
template <Encodable T>
std::string to_string(const T& value) {
  detail::ByteWriter scratch;
  detail::ByteWriter out;
  detail::append_text(value, scratch, out);
  return out.take();
}

}  // namespace weir
