#include "weir/text.h"

namespace weir {

detail::Words Text::own(std::string_view text) {
  char* copy = new char[text.size()];
  text.copy(copy, text.size());
  return refer({copy, text.size()}, owned);
}

detail::Words Text::surrender() { return words_.high & owned ? std::exchange(words_, {}) : own(view()); }

}  // namespace weir
