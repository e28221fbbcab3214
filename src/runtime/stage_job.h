#pragma once

#include <memory>

#include "plan/stages.h"
#include "runtime/job.h"

namespace weir::detail {

/// What an action does with the records of the last RDD.
struct Action {
  std::string name;
  std::source_location site;

  /// Each task's records pass through its operator, if it makes one. If it has a type, they then go back to the
  /// program.
  Logic logic;

  plan::Span partitions;
};

/// The stages of a job, with those marked as skipped whose output an earlier job has left.
plan::StageGraph plan_stages(const plan::Rdd& result, plan::Span partitions);

/// The graph must outlive the job.
std::unique_ptr<Job> make_stage_job(const plan::StageGraph& stages, Action action);

}  // namespace weir::detail
