#include "base/utf8.h"

#include <simdjson.h>

namespace weir::detail {

bool is_utf8(std::string_view bytes) { return simdjson::validate_utf8(bytes); }

}  // namespace weir::detail
