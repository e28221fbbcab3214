#include "weir/detail/codec/reflection.h"

namespace weir::detail {

std::string last_identifier(std::string_view spelling) {
  const std::string_view path = spelling.substr(0, spelling.find_last_not_of(")}]") + 1);
  return std::string(path.substr(path.find_last_of(":.") + 1));
}

}  // namespace weir::detail
