#include "weir/text.h"

namespace weir {

detail::Words Text::own(std::string_view text) {
  char* copy = new char[text.size()];
  text.copy(copy, text.size());
  return detail::refer({copy, text.size()}, detail::owned_text);
}

detail::Words Text::surrender() { return words_.high & detail::owned_text ? std::exchange(words_, {}) : own(view()); }

}  // namespace weir
