#pragma once

#include <span>
#include <string>

#include "plan/stages.h"
#include "plan/stream_graph.h"
#include "weir/options.h"

namespace weir::plan {

std::string explain(const StageGraph& graph, ExplainFormat format);

/// Plans a job of the recorded transformations, and prints the plan.
std::string explain(std::span<const TransformationPtr> recorded, const StreamSettings& settings, ExplainFormat format);

}  // namespace weir::plan
