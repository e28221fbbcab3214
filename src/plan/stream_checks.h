#pragma once

#include "plan/stream_graph.h"

namespace weir::plan {

/// Throws if an operator lacks the event time, the bounded input or the side output that it needs.
void check_needs(const StreamGraph& graph);

}  // namespace weir::plan
