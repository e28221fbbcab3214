#include "runtime/embedded/pipelined.h"

#include <algorithm>

#include "base/errors.h"
#include "runtime/embedded/nudger.h"
#include "runtime/embedded/pace_group.h"
#include "runtime/embedded/subtask.h"
#include "runtime/embedded/threads.h"

namespace weir::detail {
namespace {

void drive(Subtask& subtask, Task& task, Nudger::Watch& watch) {
  TaskContext& context = subtask.context();
  for (Poll poll = subtask.step(task); poll.status != Poll::Status::done; poll = subtask.step(task)) {
    if (poll.status == Poll::Status::more) continue;
    const Time next = task.tick();
    watch.set_busy(false);
    context.bell->wait(next == latest ? std::nullopt : std::optional(Duration(earlier_by(next, context.now()))),
                       poll.wake_fd);
    watch.set_busy(true);
  }
}

void run_subtask(Run& run, Subtask& subtask, Nudger::Watch& watch) {
  TaskContext& context = subtask.context();
  watch.set_busy(true);
  run.run_task(
      subtask.vertex(), context, [&](Task& task) { drive(subtask, task, watch); },
      [](const std::exception_ptr&) { return false; });
  if (context.pace) context.pace->must_wait({latest, latest}, {earliest, earliest});
  watch.set_busy(false);
}

std::deque<PaceGroup> group_sources(const Job& job, Subtasks& subtasks) {
  std::deque<PaceGroup> groups;
  const std::vector<plan::JobVertex>& vertices = job.graph().vertices;
  for (const auto& region : plan::pipelined_regions(job.graph(), job.execution())) {
    PaceGroup& group = groups.emplace_back();
    for (const auto& [id, index] : region) {
      const auto vertex = std::ranges::lower_bound(vertices, id, {}, &plan::JobVertex::id);
      TaskContext& context =
          subtasks[job.execution().vertices[vertex - vertices.begin()].first_subtask + index].context();
      if (vertex->in_edges.empty()) context.pace = &group.join(context.bell);
    }
  }
  return groups;
}

std::size_t count_producers(const plan::JobGraph& graph) {
  std::size_t producers = 0;
  for (const plan::JobVertex& vertex : graph.vertices) producers += vertex.out_edges.empty() ? 0 : vertex.parallelism;
  return producers;
}

}  // namespace

Outcome run_pipelined(Run& run) {
  const plan::JobGraph& graph = run.job().graph();
  const std::size_t count = run.job().execution().subtasks;
  if (count > streaming_subtask_limit) {
    fail("the job has ", count, " subtasks, but streaming mode gives each a thread and allows ",
         streaming_subtask_limit, "; lower the parallelism, or use batch mode");
  }

  MemoryBudget& budget = run.services().storage.budget();
  const std::size_t producers = count_producers(graph);
  const std::size_t credit = std::clamp<std::size_t>(budget.limit() / 8 / (producers + 1), 1, 2 << 20);
  Reservation in_flight(budget, "batches in flight");
  in_flight.require(credit * producers);

  Nudger nudger;
  Subtasks subtasks;
  add_subtasks(run, subtasks, credit);
  const std::deque<PaceGroup> pace_groups = group_sources(run.job(), subtasks);
  const std::stop_callback close_all(run.stop_token(), [&] { std::ranges::for_each(subtasks, &Subtask::close); });

  std::atomic<std::size_t> running = count;
  std::vector<std::jthread> threads;
  try {
    threads.reserve(count);
    for (Subtask& subtask : subtasks) {
      Nudger::Watch& watch = nudger.watch(subtask.context().attention);
      threads.push_back(start_task_thread(graph.vertices[subtask.vertex()].name, [&] {
        run_subtask(run, subtask, watch);
        if (--running == 0) nudger.stop();
      }));
    }
    nudger.run(run.services().clock);
  } catch (...) {
    run.fail(std::current_exception());
  }
  threads.clear();

  Outcome outcome;
  for (const Subtask& subtask : subtasks) {
    if (!subtask.result().empty()) outcome.results.push_back(subtask.result());
  }
  for (const plan::JobVertex& vertex : graph.vertices) outcome.tasks_run.push_back(vertex.parallelism);
  return outcome;
}

}  // namespace weir::detail
