#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace weir {

/// What a type's encoding holds: enough to read it without the type.
struct Schema {
  enum class Kind { boolean, signed_integer, unsigned_integer, floating, text, optional, variant, list, map, record };

  /// What a value stands for. The last three count `unit`s: of one, of a second, and of a second since 1970.
  enum class Meaning { plain, character, enumeration, bytes, decimal, duration, timestamp };

  struct Unit {
    std::int64_t numerator = 1;
    std::int64_t denominator = 1;
    bool operator==(const Unit&) const = default;
  };

  Kind kind = Kind::record;
  int bits = 0;
  std::vector<Schema> parts{};
  Meaning meaning = Meaning::plain;
  Unit unit{};

  /// Set if this is a field of a struct.
  std::string name{};

  bool operator==(const Schema&) const = default;

  /// For example `{word: text, count: int64}`.
  std::string describe() const;
};

}  // namespace weir
