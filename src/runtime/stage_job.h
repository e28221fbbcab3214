#pragma once

#include <memory>

#include "plan/lineage.h"
#include "runtime/chain.h"
#include "runtime/job.h"

namespace weir::detail {

/// The job that computes `result` and gives its records to an action. If the action makes no operator, they go back to
/// the program.
std::unique_ptr<Job> make_stage_job(const plan::Rdd& result, const Label& action_label, Logic action);

}  // namespace weir::detail
