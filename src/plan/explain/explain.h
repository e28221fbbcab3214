#pragma once

#include <span>
#include <string>

#include "plan/lineage.h"
#include "plan/stream_graph.h"
#include "weir/options.h"

namespace weir::plan {

/// Plans a job that computes `result`, and prints the plan.
std::string explain(const Rdd& result, ExplainFormat format);

/// Plans a job of the recorded transformations, and prints the plan.
std::string explain(std::span<const TransformationPtr> recorded, const StreamSettings& settings, ExplainFormat format);

}  // namespace weir::plan
