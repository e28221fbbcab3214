#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace weir {

/// What a type's encoding holds: enough to read it without the type.
struct Schema {
  enum class Kind { boolean, signed_integer, unsigned_integer, floating, text, optional, variant, list, map, record };

  /// What a value stands for. A decimal, a duration and a timestamp count `unit`s: of one, of a second, and of a second
  /// since 1970. A tracked list or map is one that checkpoints follow element by element.
  enum class Meaning { plain, character, enumeration, bytes, decimal, duration, timestamp, tracked };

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

  /// Encodes a value-initialised struct. Null for other types, and in a schema that was stored.
  std::string (*blank)() = nullptr;

  bool operator==(const Schema& other) const;

  /// For example `{word: text, count: int64}`.
  std::string describe() const;
};

}  // namespace weir
