#pragma once

#include <span>
#include <string>

#include "plan/stages.h"
#include "plan/stream_plan.h"

namespace weir::plan {

std::string to_text(const StageGraph& graph);
std::string to_text(const StreamPlan& plan);

std::string to_json(const StageGraph& graph);
std::string to_json(const StreamPlan& plan);

std::string to_dot(const StageGraph& graph);
std::string to_dot(const StreamPlan& plan);

/// These run the planner, and print what an observer sees.
std::string trace_stage_cutting(const Rdd& result);
std::string trace_generator(std::span<const TransformationPtr> recorded, const StreamSettings& settings);

}  // namespace weir::plan
