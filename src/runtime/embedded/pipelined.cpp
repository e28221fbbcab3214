#include "runtime/embedded/pipelined.h"

#include <algorithm>

#include "base/errors.h"
#include "runtime/checkpoint/backoff.h"
#include "runtime/checkpoint/coordinator.h"
#include "runtime/embedded/region.h"
#include "weir/clock.h"

namespace weir::detail {
namespace {

using Instant = std::chrono::steady_clock::time_point;

std::size_t count_producers(const plan::JobGraph& graph) {
  std::size_t producers = 0;
  for (const plan::JobVertex& vertex : graph.vertices) producers += vertex.out_edges.empty() ? 0 : vertex.parallelism;
  return producers;
}

/// Starts a job's regions, restarts those that fail for a passing reason, and does the work of its checkpoints, all on
/// the calling thread.
class Supervisor {
 public:
  Supervisor(Run& run, Checkpointer& checkpointer, std::size_t credit)
      : run_(run),
        job_(run.job()),
        clock_(run.services().clock),
        checkpointer_(checkpointer),
        credit_(credit),
        subtasks_(job_.execution().subtasks),
        coordinator_(job_, checkpointer,
                     {[this](const Barrier& barrier) { request(barrier); },
                      [this](std::size_t number) { return subtasks_[number] && subtasks_[number]->is_working(); }}) {
    const std::vector<plan::JobVertex>& vertices = job_.graph().vertices;
    for (const auto& members : plan::pipelined_regions(job_.graph(), job_.execution())) {
      Region& region = regions_.emplace_back(Backoff(checkpointer.options().restart), checkpointer.is_periodic());
      for (const auto& [id, index] : members) {
        const auto vertex =
            static_cast<int>(std::ranges::lower_bound(vertices, id, {}, &plan::JobVertex::id) - vertices.begin());
        region.members.push_back({vertex, index, job_.execution().vertices[vertex].first_subtask + index});
        region.can_replay &= job_.can_replay(vertex);
      }
    }
  }

  Outcome run() {
    Doorbell& bell = checkpointer_.control().bell;
    const std::stop_callback wake(run_.stop_token(), [&] { bell.ring(); });
    try {
      while (!run_.stopped() && !coordinator_.is_done()) {
        const Instant next = std::min({start_due_regions(), coordinator_.step()});
        if (coordinator_.is_done() || checkpointer_.mailbox().deliver()) continue;
        bell.wait(next == Instant::max() ? std::nullopt
                                         : std::optional(std::chrono::ceil<Duration>(next - clock_.now())));
      }
    } catch (...) {
      run_.fail(std::current_exception());
    }
    return wind_up();
  }

 private:
  struct Region {
    Backoff backoff;
    bool can_replay;
    std::vector<SubtaskId> members{};
    std::unique_ptr<RegionRun> attempt{};
    /// When the attempt started, or when the next should.
    Instant start = Instant::min();
    std::uint64_t checkpoints_before = 0;
  };

  /// Returns when the next is due.
  Instant start_due_regions() {
    if (next_start_ > clock_.now()) return next_start_;
    next_start_ = Instant::max();
    for (Region& region : regions_) {
      if (!region.attempt && region.start <= clock_.now()) start(region);
      if (!region.attempt) next_start_ = std::min(next_start_, region.start);
    }
    return next_start_;
  }

  void start(Region& region) {
    region.start = clock_.now();
    region.checkpoints_before = checkpointer_.next_number();
    region.attempt = std::make_unique<RegionRun>(run_, subtasks_, region.members, credit_, region.can_replay);
    for (const SubtaskId id : region.members) {
      std::map<int, std::unique_ptr<SubtaskJournal>> journals;
      for (const int node : job_.graph().vertices[id.vertex].nodes)
        journals[node] = checkpointer_.open_journal(node, id.index, region.attempt->run().stop_token());
      subtasks_[id.number]->take_snapshots(std::move(journals), checkpointer_.is_periodic(),
                                           {by_mail([=, this] { coordinator_.acknowledge(id.vertex, id.index); }),
                                            by_mail([=, this] { coordinator_.note_end(id.vertex, id.index); })});
      if (const std::optional<Barrier> barrier = coordinator_.pending()) subtasks_[id.number]->request(*barrier);
    }
    region.attempt->start(nudger_, by_mail([this, &region] { on_exit(region); }));
  }

  /// Makes a function for other threads to call.
  std::function<void()> by_mail(std::function<void()> letter) {
    return [&mailbox = checkpointer_.mailbox(), letter = std::move(letter)] { mailbox.post(letter); };
  }

  void request(const Barrier& barrier) {
    for (const auto& subtask : subtasks_) {
      if (subtask) subtask->request(barrier);
    }
  }

  void on_exit(Region& region) {
    const std::exception_ptr failure = region.attempt->run().failure();
    if (!failure || run_.stopped() || coordinator_.is_done()) return;
    region.backoff.note_stretch(clock_.now() - region.start, checkpointer_.next_number() > region.checkpoints_before);
    if (region.backoff.is_exhausted()) return run_.fail(failure);

    region.attempt.reset();
    for (const SubtaskId id : region.members) coordinator_.rewind(id.vertex, id.index);
    const Duration pause = region.backoff.next_pause();
    region.start = clock_.now() + pause;
    next_start_ = std::min(next_start_, region.start);
    checkpointer_.control().update_metrics([](CheckpointMetrics& metrics) { ++metrics.restarts; });
    if (const Logger& log = checkpointer_.options().logger) {
      log(LogLevel::warning, concat("restarting ", counted(region.members.size(), "subtask"), " in ", pause.count(),
                                    " ms: ", describe(failure)));
    }
  }

  Outcome wind_up() {
    Outcome outcome{.suspended = coordinator_.suspended_at()};
    for (const auto& subtask : subtasks_) {
      if (subtask) subtask->release();
    }
    for (Region& region : regions_) {
      if (region.attempt) region.attempt->join();
    }
    // What the tasks left must be known, so that it can be discarded.
    for (bool more = true; more;) {
      try {
        more = checkpointer_.mailbox().deliver();
      } catch (...) {
        if (!coordinator_.is_done()) run_.fail(std::current_exception());
      }
    }
    for (const auto& subtask : subtasks_) {
      if (subtask && !subtask->result().empty()) outcome.results.push_back(subtask->result());
    }
    for (const plan::JobVertex& vertex : job_.graph().vertices) outcome.tasks_run.push_back(vertex.parallelism);
    return outcome;
  }

  Run& run_;
  const Job& job_;
  Clock& clock_;
  Checkpointer& checkpointer_;
  std::size_t credit_;
  Nudger nudger_{clock_};
  Subtasks subtasks_;
  Coordinator coordinator_;
  std::deque<Region> regions_;
  Instant next_start_ = Instant::min();
};

}  // namespace

Outcome run_pipelined(Run& run, Checkpointer& checkpointer) {
  const std::size_t count = run.job().execution().subtasks;
  if (count > streaming_subtask_limit) {
    fail("the job has ", count, " subtasks, but streaming mode gives each a thread and allows ",
         streaming_subtask_limit, "; lower the parallelism, or use batch mode");
  }
  MemoryBudget& budget = run.services().storage.budget();
  const std::size_t producers = count_producers(run.job().graph());
  const std::size_t credit = std::clamp<std::size_t>(budget.limit() / 8 / (producers + 1), 1, 2 << 20);
  Reservation in_flight(budget, "batches in flight");
  in_flight.require(credit * producers);
  return Supervisor(run, checkpointer, credit).run();
}

}  // namespace weir::detail
