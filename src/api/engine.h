#pragma once

#include <atomic>
#include <list>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <vector>

#include "plan/stream_graph.h"
#include "runtime/embedded/run.h"
#include "runtime/stage_job.h"
#include "runtime/stream_job.h"
#include "weir/codec.h"
#include "weir/detail/dataset_node.h"
#include "weir/options.h"

namespace weir::detail {

/// What a `Context` and the handles made from it share: options, the budget, the host, and the counters of ids.
class Engine {
  struct Reachable {
    std::stop_source cancel;
    /// Null unless it is in streaming mode.
    const StreamJob* streaming;
  };

 public:
  /// Makes a job reachable by `cancel` for as long as it lasts.
  class Running {
   public:
    explicit Running(Engine& engine, const StreamJob* job = nullptr);
    Running(const Running&) = delete;
    ~Running();

    const std::stop_source& source() const { return entry_->cancel; }

   private:
    Engine& engine_;
    std::list<Reachable>::iterator entry_;
  };

  struct Executed {
    std::vector<StoredPartition> results;
    JobMetrics metrics;
  };

  explicit Engine(Options options);

  const Options& options() const { return options_; }
  Storage& storage() { return *storage_; }
  Services services() const;

  /// The default parallelism if one was given, as Spark's partitioner rule needs to know.
  std::optional<int> stated_parallelism() const;
  int parallelism() const { return stated_parallelism().value_or(options_.threads); }

  /// Gives an RDD its id, and then its cache and an owner.
  plan::Node new_rdd(Call call, Logic logic = {});
  static plan::RddPtr adopt(plan::Rdd rdd);

  /// Gives the step its id, and notes it for the next stream job if it is an operator or sink.
  plan::TransformationPtr record(plan::Transformation step, Logic logic);

  /// Plans what was recorded, and forgets it. A job whose results go back to the program is not `recoverable`, since
  /// they would be lost with it.
  std::unique_ptr<StreamJob> plan_recorded(const std::string& job_name, bool recoverable = true);
  Executed run(const StreamJob& job, const Running& running);
  Executed execute(const std::string& job_name, bool recoverable = true);
  std::string explain(std::string job_name, ExplainFormat format) const;
  void forget_recorded() { recorded_.clear(); }

  /// Returns what the action sent back, by partition.
  std::vector<StoredPartition> run(const plan::Rdd& rdd, Action action);
  bool cancel();
  bool suspend();
  bool take_savepoints();

  std::string logged(const std::function<std::string()>& compute);

  template <class Compute>
  auto on_driver(Compute compute) {
    return decode<decltype(compute())>(logged([&] { return encode(compute()); }));
  }

  /// Tells one run's output from another's.
  std::uint64_t new_run_id();

  void log(LogLevel level, const std::string& message) const;

 private:
  /// Logs its start and end.
  Outcome run(const Job& job, const std::string& name, const std::function<Outcome()>& run_and_commit);
  Outcome run_blocking(const Job& job, const Running& running);
  plan::StreamSettings stream_settings(std::string job_name, bool recoverable) const;

  Options options_;
  std::shared_ptr<Storage> storage_;
  std::unique_ptr<Host> host_;
  std::atomic<int> rdds_ = 0;
  int transformations_ = 0;
  int recoverable_jobs_ = 0;
  std::vector<plan::TransformationPtr> recorded_;

  std::mutex running_mutex_;
  std::list<Reachable> running_;
  std::mutex log_mutex_;
};

}  // namespace weir::detail
