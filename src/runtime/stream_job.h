#pragma once

#include <map>
#include <memory>
#include <stop_token>
#include <vector>

#include "plan/stream_plan.h"
#include "runtime/job.h"
#include "weir/detail/runtime/meter.h"
#include "weir/metrics.h"

namespace weir::detail {

/// The job that runs recorded stream operators. A sink that makes no operator sends its records back to the program.
class StreamJob final : public Job {
 public:
  StreamJob(std::vector<plan::TransformationPtr> recorded, const plan::StreamSettings& settings);

  const plan::JobGraph& graph() const override { return plan_.job; }
  const plan::ExecutionGraph& execution() const override { return plan_.execution; }
  std::vector<Committer*> committers() const override { return committers_; }
  std::stop_token ending() const override { return ending_.get_token(); }
  const RecordType& type_of(int exchange) const override;
  std::unique_ptr<Task> open(int vertex, TaskContext& context) const override;

  const plan::StreamGraph& stream_graph() const { return plan_.stream; }

  /// Any thread may call these.
  void end_sources() { ending_.request_stop(); }
  JobMetrics metrics() const;

 private:
  class TaskBuilder;

  std::vector<plan::TransformationPtr> recorded_;
  plan::StreamPlan plan_;
  const RecordType* result_type_ = nullptr;
  std::vector<Committer*> committers_;
  std::stop_source ending_;
  mutable std::map<int, std::vector<Meter>> meters_;  // by node and subtask
};

}  // namespace weir::detail
