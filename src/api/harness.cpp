#include "weir/harness.h"

#include <atomic>
#include <thread>

#include "api/commitment.h"
#include "api/engine.h"
#include "base/errors.h"
#include "runtime/embedded/stepped.h"
#include "weir/clock.h"

namespace weir {
namespace {

class ManualClock final : public Clock {
 public:
  std::chrono::steady_clock::time_point now() override {
    return std::chrono::steady_clock::time_point(time.load().time_since_epoch());
  }
  Timestamp wall_time() override { return time; }
  void sleep_for(std::chrono::nanoseconds, std::stop_token) override { std::this_thread::yield(); }

  std::atomic<Timestamp> time{};
};

Options for_testing(Options options, std::shared_ptr<Clock> clock) {
  options.parallelism = std::max(options.parallelism, 1);
  options.mode = Mode::streaming;
  options.clock = std::move(clock);
  return options;
}

}  // namespace

struct Harness::State {
  detail::StreamJob& started(detail::Engine& engine) {
    if (!job) {
      job = engine.plan_recorded("Test", false);
      for (const auto& [id, node] : job->stream_graph().nodes) {
        if (node.transformation->needs.seed) detail::fail("a harness cannot seed state; push records that build it");
      }
      commitment.emplace(job->committers(), engine.options().logger).prepare();
      run.emplace(*job, engine.services());
    }
    return *job;
  }

  std::shared_ptr<ManualClock> clock = std::make_shared<ManualClock>();
  std::unique_ptr<detail::StreamJob> job;
  std::optional<detail::Commitment> commitment;
  std::optional<detail::SteppedRun> run;
  std::exception_ptr failure;
};

Harness::Harness(Options options)
    : state_(std::make_unique<State>()), context_(for_testing(std::move(options), state_->clock)) {}

// The job goes before the context that it runs in.
Harness::~Harness() { state_.reset(); }

void Harness::settle() {
  State& state = *state_;
  if (state.failure) std::rethrow_exception(state.failure);
  try {
    state.started(*context_.engine_);
    if (state.run && state.run->settle() && state.commitment) state.commitment->commit();
  } catch (...) {
    state.failure = std::current_exception();
    state.run.reset();
    state.commitment.reset();
    throw;
  }
}

void Harness::advance_clock(Duration by) { set_clock(state_->clock->wall_time() + by); }

void Harness::set_clock(Timestamp now) {
  if (now < state_->clock->wall_time()) detail::fail("the clock cannot go back");
  state_->clock->time = now;
  settle();
}

void Harness::finish() {
  settle();
  state_->job->end_sources();
  settle();
}

JobMetrics Harness::metrics() { return state_->started(*context_.engine_).metrics(); }

}  // namespace weir
