#include "runtime/embedded/batch_task.h"

#include <algorithm>
#include "base/errors.h"

namespace weir::detail {
namespace {

class StoringOutput final : public Output {
 public:
  StoringOutput(Run& run, BatchTask& task) : run_(run), task_(task) {}

  void send(int exchange, int target, BatchPtr batch) override {
    std::shared_ptr<BlockSet>& blocks = task_.output[exchange];
    if (!blocks) blocks = run_.new_blocks(exchange);
    blocks->append(target, run_.transport(exchange, std::move(batch)));
  }

  /// A reader sees the exchange only when it is complete, and time has run out.
  void advance(int, Progress) override {}

 private:
  Run& run_;
  BatchTask& task_;
};

/// Runs the task's own sources until it wants input. Returns false if it is done instead.
bool wants_input(Task& task) {
  Poll poll = task.poll();
  while (poll.status == Poll::Status::more) poll = task.poll();
  return poll.status == Poll::Status::idle;
}

void drive(Task& task, const BatchTask& share, const Exchanges& exchanges) {
  for (int input = 0; wants_input(task); task.end_input(input++)) {
    const auto [exchange, target] = task.inputs()[input];
    const int parts = exchange == share.divided ? share.slices : 1;
    // Each piece starts its dealing one further on, or the first slice would get all that have one batch.
    int part = (share.slice + target) % parts;
    for (const BlockingExchange::Piece& piece : exchanges.at(exchange).pieces(target, target + 1)) {
      const auto reader = piece.blocks->read(target, std::exchange(part, (part + 1) % parts), parts);
      while (const BatchPtr batch = reader->take_next()) {
        task.push(input, *batch);
        if (!wants_input(task)) return;
      }
    }
  }
}

}  // namespace

void BatchTask::run(Run& run, int vertex, const Exchanges& exchanges) {
  StoringOutput storing(run, *this);
  TaskContext context = run.context_for(vertex, index, storing);
  context.slice = slice;
  context.slices = slices;
  const auto excuse = [&](const std::exception_ptr& failure) {
    if (caused_by<TransientError>(failure)) excused = failure;
    return excused != nullptr;
  };
  succeeded = run.run_task(vertex, context, [&](Task& task) { drive(task, *this, exchanges); }, excuse);
}

std::vector<BatchTask> plan_tasks(const Job& job, int vertex, const std::vector<int>& subtasks,
                                  const Exchanges& exchanges, int threads) {
  constexpr std::size_t smallest_slice = 1 << 16;
  const plan::JobVertex& planned = job.graph().vertices[vertex];
  const auto [candidates, width] = job.divisible(vertex);
  const auto records_of = [&](int first, int end) {
    std::size_t records = 0;
    for (const int edge : planned.in_edges)
      records += exchanges.at(job.graph().edges[edge].exchange).records(first * width, end * width);
    return records;
  };
  const bool may_divide = !candidates.empty() && threads > 1 && planned.parallelism > 1;
  const std::size_t total = may_divide ? records_of(0, planned.parallelism) : 0;

  std::vector<BatchTask> tasks;
  for (const int index : subtasks) {
    BatchTask task{index};
    if (may_divide) {
      const auto size_of = [&](int exchange) {
        return exchanges.at(exchange).records(index * width, (index + 1) * width);
      };
      task.divided = std::ranges::max(candidates, {}, size_of);
      const std::size_t divided = size_of(task.divided);
      const std::size_t own = records_of(index, index + 1);
      // Every slice reads the rest of the input again, so none should be smaller than that.
      const std::size_t usual = std::max({(total - own) / (planned.parallelism - 1), own - divided, smallest_slice});
      task.slices = static_cast<int>(std::clamp<std::size_t>((divided + usual / 2) / usual, 1, 2UZ * threads));
    }
    for (; task.slice < task.slices; ++task.slice) tasks.push_back(task);
  }
  return tasks;
}

}  // namespace weir::detail
