#include "weir/words.h"

#include <algorithm>

namespace weir {

WordRange::Iterator::Window WordRange::scan(const char* from) const {
  // One short of a mask, so that the end of the text has a bit too.
  constexpr std::size_t window = 63;
  const char* const end = text_.data() + text_.size();
  const char* long_word = nullptr;
  for (;;) {
    const std::size_t size = std::min<std::size_t>(end - from, window);
    const bool last = from + size == end;
    std::uint64_t gaps = 0;
    separators_.match({from, size}, &gaps);
    if (last) gaps |= ~std::uint64_t{0} << size;

    if (long_word) {
      if (gaps) return {long_word, from, 1, gaps & -gaps, from + std::countr_zero(gaps)};
    } else {
      const std::uint64_t after_gap = gaps << 1 | 1;
      const std::uint64_t starts = ~gaps & after_gap;
      const std::uint64_t ends = gaps & ~after_gap;
      // A word that the window cuts off is left for the next scan.
      if (ends || last) return {from, from, starts, ends, last ? end : from + std::bit_width(gaps)};
      if (std::countr_zero(starts) < int{window}) long_word = from + std::countr_zero(starts);
    }
    from += size;
  }
}

}  // namespace weir
