#include "weir/detail/codec/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace weir::detail {

std::uint64_t hash_long_text(std::string_view text, std::uint64_t seed) {
  return XXH3_64bits_withSeed(text.data(), text.size(), seed);
}

}  // namespace weir::detail
