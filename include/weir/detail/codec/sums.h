#pragma once

#include <array>
#include <optional>
#include <utility>
#include <variant>

#include "weir/detail/codec/shape.h"

namespace weir::detail {

template <class Value>
struct Shape<std::optional<Value>, Form::optional> {
  using T = std::optional<Value>;
  using Inner = Shape<Value>;
  using Parts = TypeList<Value>;
  static constexpr bool allocates = false;

  [[gnu::cold]] static Schema schema() { return {.kind = Schema::Kind::optional, .parts = {Inner::schema()}}; }

  static void encode(const T& value, ByteWriter& out) {
    out.write_size(value.has_value());
    if (value) Inner::encode(*value, out);
  }

  static T decode(ByteReader& in) { return in.read_choice(2) ? T(std::in_place, Inner::decode(in)) : T(); }

  static std::uint64_t hash(const T& value, std::uint64_t seed) {
    seed = hash_word(value.has_value(), seed);
    return value ? Inner::hash(*value, seed) : seed;
  }

  static bool equal(const T& a, const T& b) { return a && b ? Inner::equal(*a, *b) : !a && !b; }

  static std::weak_ordering compare(const T& a, const T& b) {
    return a && b ? Inner::compare(*a, *b) : a.has_value() <=> b.has_value();
  }

  static std::size_t heap_bytes(const T& value) { return value ? detail::heap_bytes(*value) : 0; }
};

template <class... Choices>
struct Shape<std::variant<Choices...>, Form::variant> {
  using T = std::variant<Choices...>;
  using Parts = TypeList<Choices...>;
  static constexpr bool allocates = false;

  [[gnu::cold]] static Schema schema() {
    return {.kind = Schema::Kind::variant, .parts = {Shape<Choices>::schema()...}};
  }

  static void encode(const T& value, ByteWriter& out) {
    out.write_size(value.index());
    std::visit([&]<class Held>(const Held& held) { Shape<Held>::encode(held, out); }, value);
  }

  static T decode(ByteReader& in) {
    static constexpr auto decoders = []<std::size_t... index>(std::index_sequence<index...>) {
      return std::array{&decode_choice<index>...};
    }(std::index_sequence_for<Choices...>{});
    return decoders[in.read_choice(decoders.size())](in);
  }

  static std::uint64_t hash(const T& value, std::uint64_t seed) {
    seed = hash_word(value.index(), seed);
    return std::visit([&]<class Held>(const Held& held) { return Shape<Held>::hash(held, seed); }, value);
  }

  static bool equal(const T& a, const T& b) { return compare(a, b) == 0; }

  static std::weak_ordering compare(const T& a, const T& b) {
    if (a.index() != b.index()) return a.index() <=> b.index();
    // By address, because two alternatives may have one type.
    const void* other = std::visit([](const auto& held) -> const void* { return &held; }, b);
    return std::visit(
        [&]<class Held>(const Held& held) { return Shape<Held>::compare(held, *static_cast<const Held*>(other)); }, a);
  }

  static std::size_t heap_bytes(const T& value) {
    return std::visit([](const auto& held) { return detail::heap_bytes(held); }, value);
  }

 private:
  template <std::size_t index>
  static T decode_choice(ByteReader& in) {
    return T(std::in_place_index<index>, Shape<std::variant_alternative_t<index, T>>::decode(in));
  }
};

}  // namespace weir::detail
