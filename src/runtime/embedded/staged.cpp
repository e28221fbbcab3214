#include "runtime/embedded/staged.h"

#include <algorithm>
#include <atomic>
#include <ranges>
#include <set>

#include "base/errors.h"
#include "runtime/embedded/batch_task.h"
#include "weir/clock.h"

namespace weir::detail {
namespace {

/// Runs in waves. Each works out, back from the result, which tasks have output missing, and runs those. One that fails
/// for a passing reason, or finds its input lost, leaves its own missing for the next wave, and the others go on.
///
/// The calling thread owns all scheduling state, and hears from the pool only when a worker is done.
class StagedRun {
 public:
  StagedRun(Run& run, ThreadPool& pool)
      : run_(run), job_(run.job()), graph_(job_.graph()), pool_(pool), stages_(graph_.vertices.size()) {
    for (const plan::JobEdge& edge : graph_.edges) {
      exchanges_.try_emplace(edge.exchange, graph_.vertices[edge.source].parallelism, job_.kept(edge.exchange));
    }
  }

  Outcome run() {
    for (int wave = 0; !run_.stopped() && plan_wave(); ++wave) {
      if (wave > 0)
        run_.services().clock.sleep_for(std::chrono::milliseconds(25 << std::min(wave, 5)), run_.stop_token());
      run_wave();
    }
    Outcome outcome;
    for (Stage& stage : stages_) {
      outcome.tasks_run.push_back(stage.tasks_run);
      auto results = std::views::values(stage.finished);
      if (&stage == &stages_.back() || !std::ranges::all_of(results, &StoredPartition::empty))
        outcome.results.append_range(results);
    }
    return outcome;
  }

 private:
  struct Stage {
    // For this wave.
    bool is_needed = false;
    std::vector<int> missing;
    int waiting_for = 0;
    std::vector<BatchTask> tasks;
    std::atomic<std::size_t> next_task = 0;
    int workers = 0;

    /// Its subtasks that have succeeded, with what they sent back to the program.
    std::map<int, StoredPartition> finished;
    std::map<int, int> strikes;
    int tasks_run = 0;
  };

  int exchange_of(int edge) const { return graph_.edges[edge].exchange; }

  /// Returns false if nothing is left to do.
  bool plan_wave() {
    readers_.clear();
    for (auto vertex = static_cast<int>(stages_.size()); vertex-- > 0;) {
      const plan::JobVertex& planned = graph_.vertices[vertex];
      Stage& stage = stages_[vertex];
      std::vector<BlockingExchange*> needed;
      for (const int edge : planned.out_edges) {
        if (readers_.contains(exchange_of(edge))) needed.push_back(&exchanges_.at(exchange_of(edge)));
      }
      stage.missing.clear();
      stage.is_needed = planned.out_edges.empty() || !needed.empty();
      if (!stage.is_needed) continue;
      const plan::Span wanted = job_.wanted(vertex);
      for (int index = wanted.begin; index < wanted.end; ++index) {
        const bool done = needed.empty()
                              ? stage.finished.contains(index)
                              : std::ranges::all_of(needed, [=](BlockingExchange* each) { return each->has(index); });
        if (!done) stage.missing.push_back(index);
      }
      stage.waiting_for = stage.missing.empty() ? 0 : static_cast<int>(planned.in_edges.size());
      for (const int edge : planned.in_edges | std::views::take(stage.waiting_for)) ++readers_[exchange_of(edge)];
    }
    return std::ranges::any_of(stages_, [](const Stage& stage) { return !stage.missing.empty(); });
  }

  void run_wave() {
    for (int vertex = 0; const Stage& stage : stages_) {
      if (stage.is_needed && stage.waiting_for == 0) ready_.push_back(vertex);
      ++vertex;
    }
    while (!ready_.empty() || workers_ > 0) {
      // Workers point at this object, so nothing may be thrown past it.
      try {
        if (ready_.empty()) {
          const int vertex = next_report();
          --workers_;
          if (--stages_[vertex].workers == 0) complete(vertex);
        } else {
          const int vertex = ready_.front();
          ready_.pop_front();
          if (!run_.stopped()) start(vertex);
        }
      } catch (...) {
        run_.fail(std::current_exception());
      }
    }
  }

  void start(int vertex) {
    Stage& stage = stages_[vertex];
    if (stage.missing.empty()) return release_readers(vertex);
    stage.tasks = plan_tasks(job_, vertex, stage.missing, exchanges_, pool_.size());
    stage.next_task = 0;
    while (std::cmp_less(stage.workers, std::min<std::size_t>(pool_.size(), stage.tasks.size()))) {
      pool_.submit([this, vertex] { work(vertex); });
      ++stage.workers;
      ++workers_;
    }
  }

  /// On the pool: runs one of the vertex's tasks. It then queues again, so that other stages and jobs get their turn.
  void work(int vertex) {
    Stage& stage = stages_[vertex];
    if (const std::size_t next = stage.next_task++; next < stage.tasks.size() && !run_.stopped()) {
      stage.tasks[next].run(run_, vertex, exchanges_);
      if (stage.next_task < stage.tasks.size()) return pool_.continue_with([this, vertex] { work(vertex); });
    }
    const std::scoped_lock lock(mutex_);
    reports_.push_back(vertex);
    reported_.notify_one();
  }

  void complete(int vertex) {
    Stage& stage = stages_[vertex];
    std::vector<BatchTask> tasks = std::exchange(stage.tasks, {});
    stage.tasks_run += static_cast<int>(tasks.size());
    bool whole = true;
    for (std::span<BatchTask> rest = tasks; !rest.empty(); rest = rest.subspan(rest.front().slices)) {
      const std::span<BatchTask> slices = rest.first(rest.front().slices);
      if (const auto failed = std::ranges::find(slices, false, &BatchTask::succeeded); failed == slices.end()) {
        store(vertex, slices);
      } else {
        whole = false;
        if (failed->excused) strike(stage, *failed);
      }
    }
    if (!whole) return;
    for (const int edge : graph_.vertices[vertex].in_edges) {
      if (--readers_[exchange_of(edge)] == 0) exchanges_.at(exchange_of(edge)).release();
    }
    release_readers(vertex);
  }

  void store(int vertex, std::span<BatchTask> slices) {
    const auto output_for = [&](int exchange) {
      StoredPartition sets;
      for (const BatchTask& slice : slices) {
        if (const auto found = slice.output.find(exchange); found != slice.output.end()) sets.push_back(found->second);
      }
      return sets;
    };
    const int index = slices.front().index;
    const std::vector<int>& edges = graph_.vertices[vertex].out_edges;
    for (const int edge : edges) {
      if (readers_.contains(exchange_of(edge)))
        exchanges_.at(exchange_of(edge)).put(index, output_for(exchange_of(edge)));
    }
    stages_[vertex].finished[index] = output_for(result_exchange);
  }

  /// A task gets four tries. Finding its input lost is not its own fault, so that counts for less.
  void strike(Stage& stage, const BatchTask& task) {
    constexpr int out = 16;
    int& strikes = stage.strikes[task.index];
    strikes += caused_by<DataLost>(task.excused) ? 1 : out / 4;
    if (strikes >= out) run_.fail(task.excused);
  }

  void release_readers(int vertex) {
    std::set<int> sealed;
    for (const int edge : graph_.vertices[vertex].out_edges) {
      const int reader = graph_.edges[edge].target;
      if (stages_[reader].missing.empty()) continue;
      if (sealed.insert(exchange_of(edge)).second) exchanges_.at(exchange_of(edge)).seal();
      if (--stages_[reader].waiting_for == 0) ready_.push_back(reader);
    }
  }

  int next_report() {
    std::unique_lock lock(mutex_);
    reported_.wait(lock, [this] { return !reports_.empty(); });
    const int vertex = reports_.front();
    reports_.pop_front();
    return vertex;
  }

  Run& run_;
  const Job& job_;
  const plan::JobGraph& graph_;
  ThreadPool& pool_;
  std::vector<Stage> stages_;
  Exchanges exchanges_;
  std::map<int, int> readers_;  // for each exchange that this wave needs, the edges yet to be read
  std::deque<int> ready_;
  int workers_ = 0;

  std::mutex mutex_;
  std::condition_variable reported_;
  std::deque<int> reports_;  // a vertex for each worker that is done
};

}  // namespace

Outcome run_staged(Run& run, ThreadPool& pool) { return StagedRun(run, pool).run(); }

}  // namespace weir::detail
