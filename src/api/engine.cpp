#include "api/engine.h"

#include <algorithm>
#include <cstdlib>
#include <random>
#include <set>
#include <utility>

#include "api/commitment.h"
#include "base/errors.h"
#include "base/machine.h"
#include "plan/explain/explain.h"
#include "runtime/embedded/embedded_host.h"

#include "api/streaming.h"
#include "runtime/checkpoint/start.h"
#include "weir/clock.h"
#include "weir/file_system.h"

namespace weir::detail {
namespace {

Options with_defaults(Options options) {
  if (options.parallelism < 0) fail("the parallelism cannot be ", options.parallelism);
  if (options.threads < 0) fail("the number of threads cannot be ", options.threads);
  if (const auto most = options.max_parallelism; most && (*most < 1 || *most > plan::key_group_limit)) {
    fail("the maximum parallelism is from 1 to ", plan::key_group_limit, ", not ", *most);
  }
  using namespace std::chrono_literals;
  if (options.checkpoint.interval < 1ms || options.checkpoint.interval > 24h * 366)
    fail("the checkpoint interval is from 1 ms to a year, not ", options.checkpoint.interval.count(), " ms");
  if (options.checkpoint.kept < 1) fail("at least one checkpoint must be kept, not ", options.checkpoint.kept);
  if (const RestartOptions& restart = options.restart;
      restart.first_delay < 0ms || restart.longest_delay < 0ms || restart.longest_delay > 24h)
    fail("the delays between restarts are from 0 to a day");
  if (options.threads == 0 || options.memory == 0) {
    const MachineLimits machine = machine_limits();
    if (options.threads == 0) options.threads = machine.cores;
    // The rest is for the program's own data, and for what the budget learns of a batch late.
    if (options.memory == 0) options.memory = machine.memory / 10 * 6;
  }
  if (options.temp_dir.empty()) {
    const char* folder = std::getenv("TMPDIR");
    options.temp_dir = folder && *folder ? folder : "/tmp";
  }
  if (!options.clock) options.clock = real_clock();
  if (!options.file_system) options.file_system = local_file_system();
  return options;
}

std::vector<Committer*> committers_of_sources(const std::vector<plan::TransformationPtr>& recorded) {
  std::vector<Committer*> committers;
  std::set<int> seen;
  for (std::vector<plan::TransformationPtr> left = recorded; !left.empty();) {
    const plan::TransformationPtr step = std::move(left.back());
    left.pop_back();
    if (!seen.insert(step->id).second) continue;
    if (step->inputs.empty() && step->logic->committer) committers.push_back(step->logic->committer.get());
    left.append_range(step->inputs);
  }
  return committers;
}

std::vector<StageReport> report_stages(const plan::StageGraph& graph, const Outcome& outcome) {
  std::vector<StageReport> reports;
  for (const plan::Stage& stage : graph.stages) {
    const auto feeds =
        stage.feeds.transform([](plan::Shuffle shuffle) { return std::pair(shuffle.reader->id, shuffle.input); });
    reports.push_back({stage.id, stage.last->id, {}, feeds, stage.parents, stage.tasks, outcome.tasks_run[stage.id]});
    for (const plan::Rdd* rdd : stage.rdds) reports.back().rdds.push_back(rdd->id);
  }
  return reports;
}

}  // namespace

Engine::Running::Running(Engine& engine, const StreamJob* job) : engine_(engine) {
  const std::scoped_lock lock(engine_.running_mutex_);
  entry_ = engine_.running_.insert(engine_.running_.end(), {{}, job && !job->graph().blocking ? job : nullptr});
}

Engine::Running::~Running() {
  const std::scoped_lock lock(engine_.running_mutex_);
  engine_.running_.erase(entry_);
}

Engine::Engine(Options options)
    : options_(with_defaults(std::move(options))),
      storage_(std::make_shared<Storage>(options_)),
      host_(std::make_unique<EmbeddedHost>(services(), options_.threads)) {}

Services Engine::services() const {
  return {*storage_, *options_.file_system, *options_.clock, options_.force_encoding};
}

std::optional<int> Engine::stated_parallelism() const {
  return options_.parallelism > 0 ? std::optional(options_.parallelism) : std::nullopt;
}

plan::Node Engine::new_rdd(Call call, Logic logic) {
  return {rdds_++, std::move(call.name), call.site,
          logic.make ? std::make_shared<const Logic>(std::move(logic)) : nullptr};
}

plan::RddPtr Engine::adopt(plan::Rdd rdd) {
  rdd.cache = std::make_shared<PartitionStore>();
  return plan::share(std::move(rdd));
}

plan::TransformationPtr Engine::record(plan::Transformation step, Logic logic) {
  step.validate();
  step.id = ++transformations_;
  step.needs.state = !(logic.when_streaming ? *logic.when_streaming : logic).states.empty();
  step.logic = std::make_shared<const Logic>(std::move(logic));
  auto shared = plan::share(std::move(step));
  if (!shared->is_virtual() && !shared->inputs.empty()) recorded_.push_back(shared);
  return shared;
}

plan::StreamSettings Engine::stream_settings(std::string job_name, bool recoverable) const {
  plan::StreamSettings settings{
      std::move(job_name), options_.mode, {parallelism(), options_.max_parallelism, options_.chaining}};
  if (!recoverable) return settings;
  // A program's later jobs each have a folder of their own, and nothing to restore.
  const bool is_first = recoverable_jobs_ == 0;
  if (const std::string& folder = options_.checkpoint.dir; !folder.empty())
    settings.checkpoint = {is_first ? folder : concat(folder, "/job-", recoverable_jobs_ + 1),
                           options_.checkpoint.interval.count()};
  if (is_first) settings.savepoint_restore.dropped = options_.restore.drop;
  if (is_first && !options_.restore.path.empty()) settings.savepoint_restore.path = options_.restore.path;
  return settings;
}

std::unique_ptr<StreamJob> Engine::plan_recorded(const std::string& job_name, bool recoverable) {
  const plan::StreamSettings settings = stream_settings(job_name, recoverable);
  if (options_.explain) throw Explained{plan::explain(recorded_, settings, *options_.explain)};
  const std::vector<plan::TransformationPtr> recorded = std::exchange(recorded_, {});
  try {
    auto job = std::make_unique<StreamJob>(recorded, settings);
    if (options_.restore.check && recoverable)
      throw Explained{check_restore(job->stateful_operators(), settings, options_)};
    if (!options_.checkpoint.dir.empty() && (!recoverable || job->graph().blocking))
      log(LogLevel::warning, concat(job_name, ": takes no checkpoints, since it ",
                                    recoverable ? "is in batch mode" : "returns its records"));
    recoverable_jobs_ += recoverable;
    return job;
  } catch (...) {
    const Commitment refused(committers_of_sources(recorded), options_.logger);
    throw;
  }
}

Engine::Executed Engine::run(const StreamJob& job, const Running& running) {
  const plan::StreamGraph& graph = job.stream_graph();
  const auto run_and_commit = [&] {
    return job.graph().blocking ? run_blocking(job, running)
                                : run_streaming(job, *host_, options_, running.source().get_token());
  };
  Executed executed{run(job, graph.settings.job_name, run_and_commit).results, job.metrics()};
  for (const OperatorMetrics& each : executed.metrics.operators) {
    const plan::Transformation& step = *graph.nodes.at(each.id).transformation;
    if (each.late_records > 0 &&
        !std::ranges::all_of(step.needs.late_tags, [](const auto& tag) { return tag.has_value(); }))
      log(LogLevel::warning,
          concat(each.name, " at ", spell_site(step.site), " dropped ", counted(each.late_records, "late record")));
  }
  return executed;
}

Engine::Executed Engine::execute(const std::string& job_name, bool recoverable) {
  const std::unique_ptr<StreamJob> job = plan_recorded(job_name, recoverable);
  return run(*job, Running(*this, job.get()));
}

std::string Engine::explain(std::string job_name, ExplainFormat format) const {
  return plan::explain(recorded_, stream_settings(std::move(job_name), true), format);
}

std::vector<StoredPartition> Engine::run(const plan::Rdd& rdd, Action action) {
  const plan::StageGraph stages = plan_stages(rdd, action.partitions);
  if (options_.explain) throw Explained{plan::explain(stages, *options_.explain)};
  if (options_.restore.check && action.logic.committer)
    fail("cannot check a restore: ", action.name, " at ", spell_site(action.site),
         " would write before the stream job starts");
  const std::string name = concat(action.name, " at ", spell_site(action.site));
  const std::size_t spilled = storage_->spilled_bytes();
  const std::unique_ptr<Job> job = make_stage_job(stages, std::move(action));
  Outcome outcome = run(*job, name, [&] { return run_blocking(*job, Running(*this)); });
  if (options_.on_job_end)
    options_.on_job_end({name, report_stages(stages, outcome), storage_->spilled_bytes() - spilled});
  return std::move(outcome.results);
}

Outcome Engine::run_blocking(const Job& job, const Running& running) {
  Commitment commitment(job.committers(), options_.logger);
  commitment.prepare();
  Outcome outcome = host_->run(job, running.source().get_token(), nullptr);
  commitment.commit();
  return outcome;
}

Outcome Engine::run(const Job& job, const std::string& name, const std::function<Outcome()>& run_and_commit) {
  const auto start = options_.clock->now();
  const std::size_t spilled_before = storage_->spilled_bytes();
  log(LogLevel::info, concat(name, ": started with ", counted(job.execution().subtasks, "task")));
  Outcome result = run_and_commit();
  const std::size_t spilled = storage_->spilled_bytes() - spilled_before;
  const auto taken = std::chrono::round<std::chrono::milliseconds>(options_.clock->now() - start);
  log(LogLevel::info, concat(name, ": finished in ", taken.count(), " ms",
                             spilled ? concat(", and spilled ", spell_bytes(spilled)) : ""));
  return result;
}

bool Engine::cancel() {
  std::unique_lock lock(running_mutex_);
  std::list<Reachable> jobs = running_;
  lock.unlock();
  for (Reachable& job : jobs) job.cancel.request_stop();
  return !jobs.empty();
}

bool Engine::suspend() {
  using Kind = JobControl::Request::Kind;
  std::unique_lock lock(running_mutex_);
  const bool any = !running_.empty();
  std::vector<std::stop_source> others;
  for (const auto& [cancel, job] : running_) {
    if (job && job->is_recoverable() &&
        (job->stream_graph().settings.checkpoint.directory || !options_.savepoint_dir.empty() || options_.drain)) {
      job->control().ask({options_.drain ? Kind::drain : Kind::suspend, options_.savepoint_dir, true});
    } else {
      others.push_back(cancel);
    }
  }
  lock.unlock();
  for (std::stop_source& job : others) job.request_stop();
  return any;
}

bool Engine::take_savepoints() {
  if (options_.savepoint_dir.empty()) fail("there is no folder for savepoints; give one with --savepoint-dir");
  const std::scoped_lock lock(running_mutex_);
  bool any = false;
  for (const auto& [cancel, job] : running_) {
    if (!job || !job->is_recoverable()) continue;
    job->control().ask({JobControl::Request::Kind::savepoint, options_.savepoint_dir, true});
    any = true;
  }
  return any;
}

std::string Engine::logged(const std::function<std::string()>& compute) {
  DriverLog* entries = options_.driver_log.get();
  if (!entries) return compute();
  const std::scoped_lock lock(log_mutex_);
  if (std::optional<std::string> entry = entries->replay()) return *std::move(entry);
  std::string entry = compute();
  entries->record(entry);
  return entry;
}

std::uint64_t Engine::new_run_id() {
  return on_driver([] {
    std::random_device random;
    return std::uniform_int_distribution<std::uint64_t>()(random);
  });
}

void Engine::log(LogLevel level, const std::string& message) const {
  if (options_.logger) options_.logger(level, message);
}

}  // namespace weir::detail
