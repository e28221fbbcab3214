#pragma once

#include "runtime/embedded/run.h"
#include "runtime/embedded/threads.h"

namespace weir::detail {

/// Runs jobs on threads of this process, and hands batches over without encoding them.
class EmbeddedHost final : public Host {
 public:
  EmbeddedHost(const Services& services, int pool_threads) : services_(services), pool_(pool_threads) {}

  Outcome run(const Job& job, std::stop_token cancel, Checkpointer* checkpointer) override;

 private:
  Services services_;
  ThreadPool pool_;
};

}  // namespace weir::detail
