#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "weir/error.h"

namespace weir::detail {

/// A set of ASCII characters that text is searched for with SIMD.
class ByteSet {
 public:
  constexpr explicit ByteSet(std::string_view members) {
    for (const unsigned char member : members) {
      if (member > 127) throw Error("separators must be ASCII characters");
      rows_[member & 15] |= 1 << (member >> 4);
    }
  }

  /// Writes one mask for each 64 bytes of `text`, with a bit set for each member. Bits past the end are clear.
  void match(std::string_view text, std::uint64_t* masks) const;

 private:
  alignas(16) std::array<std::uint8_t, 16> rows_{};  // by low nibble, a bit for each high nibble
};

}  // namespace weir::detail
