#include "weir/detail/codec/hash.h"

#include "base/xxh3.h"

namespace weir::detail {

std::uint64_t hash_long_text(std::string_view text, std::uint64_t seed) { return xxh3(text, seed); }

}  // namespace weir::detail
