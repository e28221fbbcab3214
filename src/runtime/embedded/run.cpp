#include "runtime/embedded/run.h"

#include <algorithm>

namespace weir::detail {

Run::Run(const Job& job, const Services& services)
    : job_(job),
      services_(services),
      result_(services.budget, "collected records",
              std::ranges::max(job.execution().vertices, {}, &plan::ExecutionVertex::parallelism).parallelism) {}

void Run::fail(std::exception_ptr failure) {
  {
    const std::lock_guard lock(mutex_);
    if (!failure_) failure_ = std::move(failure);
  }
  stop_.request_stop();
}

void Run::run_task(int vertex, TaskContext& context, const std::function<void(Task&)>& drive) noexcept {
  if (stop_.stop_requested()) return;
  const std::stop_callback interrupt(stop_token(), [&] { context.attention = true; });
  // Declared out here, so that the job stops before a failed task's functions take their time to be destroyed.
  std::unique_ptr<Task> task;
  try {
    task = job_.open(vertex, context);
    drive(*task);
  } catch (...) {
    fail(std::current_exception());
  }
}

TaskContext Run::context_for(int vertex, int index, Output& output) const {
  const plan::ExecutionVertex& spread = job_.execution().vertices[vertex];
  return {{index, spread.parallelism, stop_token()},
          spread.max_parallelism,
          services_.budget,
          services_.files,
          services_.clock,
          output};
}

BatchPtr Run::intercept(int exchange, int producer, BatchPtr batch) {
  if (services_.force_encoding) {
    const RecordType& type = job_.type_of(exchange);
    ByteWriter out;
    type.encode(*batch, out);
    ByteReader in(out.view());
    batch = type.decode(in);
    in.expect_end();
  }
  if (exchange != result_exchange) return batch;
  result_.write(producer, 0, std::move(batch));
  return nullptr;
}

std::vector<BatchPtr> Run::outcome() {
  if (const std::lock_guard lock(mutex_); failure_) std::rethrow_exception(failure_);
  result_.seal();
  std::vector<BatchPtr> batches;
  for (BlockingExchange::Block& block : result_.blocks(0)) batches.push_back(std::move(block.batch));
  return batches;
}

}  // namespace weir::detail
