#include "runtime/embedded/run.h"

namespace weir::detail {

void Run::fail(std::exception_ptr failure) {
  {
    const std::scoped_lock lock(mutex_);
    if (!failure_) failure_ = std::move(failure);
  }
  stop_.request_stop();
}

std::exception_ptr Run::failure() {
  const std::scoped_lock lock(mutex_);
  return failure_;
}

void Run::throw_if_failed() {
  if (const std::exception_ptr thrown = failure()) std::rethrow_exception(thrown);
}

bool Run::run_task(int vertex, TaskContext& context, const std::function<void(Task&)>& drive,
                   const std::function<bool(const std::exception_ptr&)>& excuse) noexcept {
  if (stopped()) return false;
  const std::stop_callback interrupt(stop_token(), [&] {
    context.attention = true;
    context.bell->ring();
  });
  const std::stop_callback end(context.ending, [&] { context.bell->ring(); });
  // Declared out here, so that the job stops before a failed task's functions take their time to be destroyed.
  std::unique_ptr<Task> task;
  try {
    task = job_.open(vertex, context);
    drive(*task);
    return true;
  } catch (...) {
    if (!excuse(std::current_exception())) fail(std::current_exception());
    return false;
  }
}

TaskContext Run::context_for(int vertex, int index, Output& output) const {
  const plan::ExecutionVertex& spread = job_.execution().vertices[vertex];
  const auto& [storage, files, clock, force_encoding] = services_;
  return {{index, spread.parallelism, stop_token()},
          spread.max_parallelism,
          storage,
          storage.budget(),
          files,
          clock,
          output,
          job_.graph().blocking,
          job_.ending(),
          job_.must_end_first(vertex) ? std::stop_token() : job_.draining()};
}

BatchPtr Run::transport(int exchange, BatchPtr batch) const {
  if (!services_.force_encoding) return batch;
  const RecordType& type = job_.type_of(exchange);
  ByteWriter out;
  type.encode(*batch, out);
  ByteReader in(out.view());
  batch = type.decode(in);
  in.expect_end();
  return batch;
}

std::shared_ptr<BlockSet> Run::new_blocks(int exchange) const {
  return std::make_shared<BlockSet>(services_.storage, job_.type_of(exchange));
}

}  // namespace weir::detail
