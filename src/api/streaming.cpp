#include "api/streaming.h"

#include <algorithm>
#include <ranges>

#include "api/commitment.h"
#include "base/errors.h"
#include "runtime/checkpoint/backoff.h"
#include "runtime/checkpoint/checkpointer.h"
#include "weir/clock.h"

namespace weir::detail {
namespace {

void log(const StreamJob& job, const Options& options, LogLevel level, const auto&... parts) {
  if (options.logger) options.logger(level, concat(job.stream_graph().settings.job_name, ": ", parts...));
}

Outcome attempt(const StreamJob& job, Host& host, const Options& options, const std::stop_token& cancel) {
  const plan::StreamSettings& settings = job.stream_graph().settings;
  Commitment commitment(job.committers(), options.logger);
  Checkpointer checkpointer(job.stateful_operators(), settings, job.is_endless(), options, job.control());
  if (!options.savepoint_dir.empty() && job.is_recoverable()) checkpointer.prepare_savepoint(options.savepoint_dir);
  commitment.prepare();
  checkpointer.recommit();

  const Start& start = checkpointer.start();
  if (start.is_finished()) {
    commitment.commit();
    log(job, options, LogLevel::warning, "it has already finished; to run it again, remove ",
        *settings.checkpoint.directory);
    return {};
  }
  if (start.saved) log(job, options, LogLevel::info, "going on from ", start.saved->path());
  Outcome outcome = host.run(job, cancel, &checkpointer);
  if (const std::optional<std::string>& path = outcome.suspended) {
    throw Suspended(concat(settings.job_name, job.draining().stop_requested() ? " was drained" : " was suspended",
                           path->empty() ? "" : "; its state is in ", *path));
  }
  commitment.commit();
  return outcome;
}

}  // namespace

Outcome run_streaming(const StreamJob& job, Host& host, const Options& options, const std::stop_token& cancel) {
  const std::unique_ptr<JobControl, void (*)(JobControl*)> closer(&job.control(),
                                                                  [](JobControl* control) { control->close(); });
  const auto vertices = std::views::iota(0, static_cast<int>(job.graph().vertices.size()));
  const bool can_restart = job.stream_graph().settings.checkpoint.directory &&
                           std::ranges::all_of(vertices, [&](int vertex) { return job.can_replay(vertex); });
  for (Backoff backoff(options.restart);;) {
    const auto started = options.clock->now();
    const std::uint64_t checkpoints = job.control().metrics().completed;
    try {
      return attempt(job, host, options, cancel);
    } catch (const TransientError& error) {
      // That of a task comes as a `JobError`, once its region has had its restarts.
      backoff.note_stretch(options.clock->now() - started, job.control().metrics().completed > checkpoints);
      if (!can_restart || backoff.is_exhausted() || job.draining().stop_requested()) throw;
      const Duration pause = backoff.next_pause();
      log(job, options, LogLevel::warning, "restarting in ", pause.count(), " ms: ", error.what());
      job.control().update_metrics([](CheckpointMetrics& metrics) { ++metrics.restarts; });
      options.clock->sleep_for(pause, cancel);
      if (cancel.stop_requested()) throw Cancelled();
    }
  }
}

}  // namespace weir::detail
