#pragma once

#include <span>

#include "plan/execution_graph.h"

namespace weir::plan {

/// The three layers of a `Stream` job, each made from the one before.
struct StreamPlan {
  StreamPlan(std::span<const TransformationPtr> recorded, const StreamSettings& settings)
      : stream(generate_stream_graph(recorded, settings)),
        job(make_job_graph(stream)),
        execution(make_execution_graph(job)) {}

  StreamGraph stream;
  JobGraph job;
  ExecutionGraph execution;
};

}  // namespace weir::plan
