#include "plan/explain/explain.h"

#include "plan/explain/formats.h"

namespace weir::plan {
namespace {

std::string print(const auto& plan, ExplainFormat format) {
  return format == ExplainFormat::json ? to_json(plan) : format == ExplainFormat::dot ? to_dot(plan) : to_text(plan);
}

}  // namespace

std::string explain(const StageGraph& graph, ExplainFormat format) {
  return format == ExplainFormat::trace ? trace_stage_cutting(*graph.stages.back().last) : print(graph, format);
}

std::string explain(std::span<const TransformationPtr> recorded, const StreamSettings& settings, ExplainFormat format) {
  return format == ExplainFormat::trace ? trace_generator(recorded, settings)
                                        : print(StreamPlan(recorded, settings), format);
}

}  // namespace weir::plan
