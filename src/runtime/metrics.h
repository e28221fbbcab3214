#pragma once

#include <span>

#include "weir/detail/runtime/meter.h"
#include "weir/metrics.h"

namespace weir::detail {

/// Adds up what an operator's subtasks have counted.
OperatorMetrics read_meters(std::span<const Meter> subtasks);

}  // namespace weir::detail
