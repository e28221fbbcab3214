#include "weir/job_handle.h"

#include <atomic>
#include <future>

#include "api/engine.h"
#include "base/errors.h"
#include "weir/context.h"

namespace weir {
namespace detail {

class BackgroundJob {
 public:
  BackgroundJob(std::shared_ptr<Engine> engine, const std::string& name)
      : engine_(std::move(engine)),
        job_(engine_->plan_recorded(name)),
        running_(std::make_unique<Engine::Running>(*engine_)),
        cancel_(running_->source()),
        outcome_(std::async(std::launch::async, [this] { engine_->run(*job_, *std::exchange(running_, nullptr)); })) {}

  BackgroundJob(const BackgroundJob&) = delete;

  ~BackgroundJob() {
    stop();
    if (!has_ended(std::chrono::seconds(5))) cancel();
    try {
      outcome_.get();
    } catch (...) {
      if (!waited_)
        engine_->log(LogLevel::warning,
                     concat(job_->stream_graph().settings.job_name, ": ", describe(std::current_exception())));
    }
  }

  void stop() { job_->end_sources(); }
  void cancel() { cancel_.request_stop(); }
  bool has_ended(Duration timeout) const { return outcome_.wait_for(timeout) == std::future_status::ready; }
  JobMetrics metrics() const { return job_->metrics(); }

  void wait() {
    waited_ = true;
    outcome_.get();
  }

 private:
  std::shared_ptr<Engine> engine_;
  std::unique_ptr<StreamJob> job_;
  std::unique_ptr<Engine::Running> running_;  // from before `start` returns until the job ends
  std::stop_source cancel_;
  std::atomic<bool> waited_ = false;
  std::shared_future<void> outcome_;
};

}  // namespace detail

JobHandle Context::start(const std::string& job_name) {
  return JobHandle(std::make_unique<detail::BackgroundJob>(engine_, job_name));
}

JobHandle::JobHandle(std::unique_ptr<detail::BackgroundJob> job) : job_(std::move(job)) {}
JobHandle::JobHandle(JobHandle&&) noexcept = default;
JobHandle& JobHandle::operator=(JobHandle&&) noexcept = default;
JobHandle::~JobHandle() = default;

void JobHandle::stop() { job_->stop(); }
void JobHandle::cancel() { job_->cancel(); }
void JobHandle::wait() { job_->wait(); }
JobMetrics JobHandle::metrics() const { return job_->metrics(); }

bool JobHandle::wait_for(Duration timeout) {
  if (!job_->has_ended(timeout)) return false;
  wait();
  return true;
}

}  // namespace weir
