#include "weir/job_handle.h"

#include <atomic>
#include <future>

#include "api/engine.h"
#include "base/errors.h"
#include "weir/context.h"

namespace weir {
namespace detail {

using Kind = JobControl::Request::Kind;

class BackgroundJob {
 public:
  BackgroundJob(std::shared_ptr<Engine> engine, const std::string& name)
      : engine_(std::move(engine)),
        job_(engine_->plan_recorded(name)),
        running_(std::make_unique<Engine::Running>(*engine_, job_.get())),
        cancel_(running_->source()),
        outcome_(std::async(std::launch::async, [this] { engine_->run(*job_, *std::exchange(running_, nullptr)); })) {}

  BackgroundJob(const BackgroundJob&) = delete;

  ~BackgroundJob() {
    const bool suspends = has_checkpoints();
    suspends ? void(ask(Kind::suspend, "")) : stop();
    if (!has_ended(std::chrono::seconds(suspends ? 60 : 5))) cancel();
    try {
      await();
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
    await();
  }

  std::string save(Kind kind, const std::string& folder) {
    if (job_->graph().blocking) fail("a job in batch mode has no state to save");
    if (folder.empty() && kind == Kind::savepoint) fail("a savepoint needs a folder");
    if (folder.empty() && kind == Kind::suspend && !has_checkpoints())
      fail("a job without checkpoints needs a folder for a savepoint, or suspending it would lose its state");
    std::string path = await_answer(ask(kind, folder));
    if (kind != Kind::savepoint) wait();
    return path;
  }

 private:
  bool has_checkpoints() const { return !job_->graph().blocking && job_->stream_graph().settings.checkpoint.directory; }

  std::future<std::string> ask(Kind kind, const std::string& folder) {
    if (kind != Kind::savepoint) asked_to_suspend_ = true;
    return job_->control().ask({kind, folder});
  }

  void await() const {
    try {
      outcome_.get();
    } catch (const Suspended&) {
      if (!asked_to_suspend_) throw;
    }
  }

  std::shared_ptr<Engine> engine_;
  std::unique_ptr<StreamJob> job_;
  std::unique_ptr<Engine::Running> running_;  // from before `start` returns until the job ends
  std::stop_source cancel_;
  std::atomic<bool> waited_ = false;
  std::atomic<bool> asked_to_suspend_ = false;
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
std::string JobHandle::savepoint(const std::string& folder) { return job_->save(detail::Kind::savepoint, folder); }
std::string JobHandle::suspend(const std::string& folder) { return job_->save(detail::Kind::suspend, folder); }
std::string JobHandle::drain(const std::string& folder) { return job_->save(detail::Kind::drain, folder); }
void JobHandle::cancel() { job_->cancel(); }
void JobHandle::wait() { job_->wait(); }
JobMetrics JobHandle::metrics() const { return job_->metrics(); }

bool JobHandle::wait_for(Duration timeout) {
  if (!job_->has_ended(timeout)) return false;
  wait();
  return true;
}

}  // namespace weir
