#include "runtime/embedded/embedded_host.h"

#include "base/errors.h"
#include "runtime/embedded/pipelined.h"
#include "runtime/embedded/staged.h"

namespace weir::detail {

Outcome EmbeddedHost::run(const Job& job, std::stop_token cancel, Checkpointer* checkpointer) {
  // It would wait for the pool that it is part of, and could never work on a cluster.
  if (on_task_thread())
    fail("a job cannot start inside a function of another job; collect first, and capture the result");
  Run run(job, services_);
  const std::stop_callback on_cancel(cancel, [&] { run.fail(std::make_exception_ptr(Cancelled())); });
  Outcome outcome = job.graph().blocking ? run_staged(run, pool_) : run_pipelined(run, *checkpointer);
  run.throw_if_failed();
  return outcome;
}

}  // namespace weir::detail
