#pragma once

#include <string_view>

namespace weir::detail {

bool is_utf8(std::string_view bytes);

}  // namespace weir::detail
