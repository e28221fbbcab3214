#pragma once

#include <chrono>
#include <cstdint>
#include <utility>

#include "weir/detail/codec/shape.h"

namespace weir {
namespace detail {

/// A type with a `Codec`: everything goes through its representation.
template <class T>
struct Shape<T, Form::represented> {
  using Representation = std::remove_cvref_t<decltype(Codec<T>::to(std::declval<const T&>()))>;
  using Inner = Shape<Representation>;
  using Parts = TypeList<Representation>;
  static constexpr bool allocates = requires(const T& value) { Codec<T>::heap_bytes(value); };

  [[gnu::cold]] static Schema schema() {
    Schema schema = Inner::schema();
    if constexpr (requires { Codec<T>::annotate(schema); }) Codec<T>::annotate(schema);
    return schema;
  }

  static void encode(const T& value, ByteWriter& out) { Inner::encode(Codec<T>::to(value), out); }
  static T decode(ByteReader& in) { return Codec<T>::from(Inner::decode(in)); }
  static std::uint64_t hash(const T& value, std::uint64_t seed) { return Inner::hash(Codec<T>::to(value), seed); }
  static std::uint64_t prefix(const T& value) { return order_prefix(Codec<T>::to(value)); }
  static bool equal(const T& a, const T& b) { return Inner::equal(Codec<T>::to(a), Codec<T>::to(b)); }
  static std::weak_ordering compare(const T& a, const T& b) { return Inner::compare(Codec<T>::to(a), Codec<T>::to(b)); }
  static std::size_t heap_bytes(const T& value) {
    if constexpr (allocates) {
      return Codec<T>::heap_bytes(value);
    } else {
      return detail::heap_bytes(Codec<T>::to(value));
    }
  }
};

}  // namespace detail

/// Whether `char` has a sign differs between machines, and the hash must not.
template <>
struct Codec<char> {
  static std::uint8_t to(char value) { return static_cast<std::uint8_t>(value); }
  static char from(std::uint8_t code) { return static_cast<char>(code); }
  static void annotate(Schema& schema) { schema.meaning = Schema::Meaning::character; }
};

template <class Enum>
  requires std::is_enum_v<Enum>
struct Codec<Enum> {
  static auto to(Enum value) { return std::to_underlying(value); }
  static Enum from(std::underlying_type_t<Enum> number) { return static_cast<Enum>(number); }
  static void annotate(Schema& schema) { schema.meaning = Schema::Meaning::enumeration; }
};

template <class Count, class Period>
struct Codec<std::chrono::duration<Count, Period>> {
  using Duration = std::chrono::duration<Count, Period>;
  static Count to(Duration duration) { return duration.count(); }
  static Duration from(Count count) { return Duration(count); }
  static void annotate(Schema& schema) {
    schema.meaning = Schema::Meaning::duration;
    schema.unit = {Period::num, Period::den};
  }
};

/// Only the system clock and local time count from 1970. A point on another clock is a duration from its epoch.
template <class Clock, class Duration>
struct Codec<std::chrono::time_point<Clock, Duration>> {
  using Point = std::chrono::time_point<Clock, Duration>;
  static Duration to(Point point) { return point.time_since_epoch(); }
  static Point from(Duration since_epoch) { return Point(since_epoch); }
  static void annotate(Schema& schema)
    requires std::same_as<Clock, std::chrono::system_clock> || std::same_as<Clock, std::chrono::local_t>
  {
    schema.meaning = Schema::Meaning::timestamp;
  }
};

/// A day past the end of its month stands for the day that it rolls over to, as it does in `sys_days`.
template <>
struct Codec<std::chrono::year_month_day> {
  static std::chrono::sys_days to(std::chrono::year_month_day date) { return date; }
  static std::chrono::year_month_day from(std::chrono::sys_days day) { return day; }
};

template <>
struct Codec<std::chrono::year> {
  static int to(std::chrono::year year) { return static_cast<int>(year); }
  static std::chrono::year from(int number) { return std::chrono::year(number); }
};

template <class Part>
  requires std::same_as<Part, std::chrono::month> || std::same_as<Part, std::chrono::day>
struct Codec<Part> {
  static unsigned to(Part part) { return static_cast<unsigned>(part); }
  static Part from(unsigned number) { return Part(number); }
};

template <>
struct Codec<std::chrono::weekday> {
  static unsigned to(std::chrono::weekday day) { return day.iso_encoding(); }
  static std::chrono::weekday from(unsigned number) { return std::chrono::weekday(number); }
};

template <>
struct Codec<std::chrono::year_month> {
  using Pair = std::pair<std::chrono::year, std::chrono::month>;
  static Pair to(std::chrono::year_month value) { return {value.year(), value.month()}; }
  static std::chrono::year_month from(Pair pair) { return pair.first / pair.second; }
};

}  // namespace weir
