#pragma once

#include <string>

#include "weir/detail/runtime/logic.h"
#include "weir/options.h"

namespace weir::detail {

/// Connects when its task starts, and ends when the peer closes. Throws at once for a bad port or an empty delimiter.
OperatorFactory socket_source(std::string host, int port, std::string delimiter, TextOptions options);

}  // namespace weir::detail
