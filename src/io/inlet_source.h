#pragma once

#include <memory>

#include "weir/detail/runtime/logic.h"
#include "weir/inlet.h"

namespace weir::detail {

/// For one subtask.
Logic inlet_source(const std::shared_ptr<InletQueue>& queue);

}  // namespace weir::detail
