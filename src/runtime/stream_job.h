#pragma once

#include <map>
#include <memory>
#include <stop_token>
#include <vector>

#include "plan/stream_plan.h"
#include "runtime/checkpoint/control.h"
#include "runtime/checkpoint/inheritance.h"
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
  std::stop_token ending() const override { return control_.ending.get_token(); }
  std::stop_token draining() const override { return control_.draining.get_token(); }
  bool is_endless() const override;
  bool can_replay(int vertex) const override;
  bool must_end_first(int vertex) const override;
  const RecordType& type_of(int exchange) const override;
  std::unique_ptr<Task> open(int vertex, TaskContext& context) const override;

  const plan::StreamGraph& stream_graph() const { return plan_.stream; }

  /// Whether no records go back to the program.
  bool is_recoverable() const { return !result_type_; }

  /// In order of their nodes.
  std::vector<StatefulOperator> stateful_operators() const;

  /// Any thread may call these.
  void end_sources() { control_.ending.request_stop(); }
  JobControl& control() const { return control_; }
  JobMetrics metrics() const;

 private:
  class TaskBuilder;

  const Logic& logic_of(const plan::StreamNode& node) const;

  std::vector<plan::TransformationPtr> recorded_;
  plan::StreamPlan plan_;
  const RecordType* result_type_ = nullptr;
  std::vector<Committer*> committers_;
  mutable JobControl control_;
  mutable std::map<int, std::vector<Meter>> meters_;  // by node and subtask
};

}  // namespace weir::detail
