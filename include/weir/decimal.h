#pragma once

#include <compare>
#include <cstdint>

#include "weir/codec.h"
#include "weir/error.h"

namespace weir {

/// An exact number with `scale` digits after the point. `Decimal<2>::from_units(1999)` is 19.99.
/// Arithmetic that overflows throws.
template <int scale>
  requires(scale >= 0 && scale <= 18)
class Decimal {
 public:
  constexpr Decimal() = default;

  static constexpr Decimal from_units(std::int64_t units) {
    Decimal value;
    value.units_ = units;
    return value;
  }

  constexpr std::int64_t units() const { return units_; }

  friend constexpr auto operator<=>(Decimal, Decimal) = default;
  friend constexpr Decimal operator+(Decimal a, Decimal b) { return narrow(Wide{a.units_} + b.units_); }
  friend constexpr Decimal operator-(Decimal a, Decimal b) { return narrow(Wide{a.units_} - b.units_); }
  friend constexpr Decimal operator*(Decimal a, std::integral auto factor) { return narrow(Wide{a.units_} * factor); }

 private:
  using Wide = __int128_t;

  static constexpr Decimal narrow(Wide units) {
    if (units != static_cast<std::int64_t>(units)) throw Error("a Decimal overflowed its 64 bits");
    return from_units(static_cast<std::int64_t>(units));
  }

  std::int64_t units_ = 0;
};

template <int scale>
struct Codec<Decimal<scale>> {
  static std::int64_t to(Decimal<scale> value) { return value.units(); }
  static Decimal<scale> from(std::int64_t units) { return Decimal<scale>::from_units(units); }
  static void annotate(Schema& schema) {
    schema.meaning = Schema::Meaning::decimal;
    for (int digit = 0; digit < scale; ++digit) schema.unit.denominator *= 10;
  }
};

}  // namespace weir
