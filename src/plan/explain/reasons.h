#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "plan/job_graph.h"

/// The planner's decisions in words, for every format.
namespace weir::plan {

/// "hash", "range", "custom" or "none".
std::string_view partitioner_kind(const Rdd& rdd);

/// "hash(4)", or "none".
std::string spell_partitioner(const Rdd& rdd);

std::string_view name_of(Mode mode);
std::string_view exchange_name(const JobGraph& job);
std::string_view pattern_name(const JobEdge& edge);

std::string why_shuffled_or_not(const Rdd& rdd, const Dependency& dependency);
std::string why_partitioned(const StreamGraph& graph, const StreamEdge& edge);
std::string why_chained_or_not(const StreamGraph& graph, const StreamEdge& edge);

/// Every RDD of the job once, by id.
std::vector<const Rdd*> all_rdds(const StageGraph& graph);

}  // namespace weir::plan
