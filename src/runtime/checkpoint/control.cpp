#include "runtime/checkpoint/control.h"

#include "base/errors.h"

namespace weir::detail {

std::future<std::string> JobControl::ask(Request request) {
  std::future<std::string> answer = request.path.get_future();
  const std::scoped_lock lock(mutex_);
  if (!closed_) requests_.push_back(std::move(request));
  bell.ring();
  return answer;
}

std::optional<JobControl::Request> JobControl::take_request() {
  const std::scoped_lock lock(mutex_);
  if (requests_.empty()) return std::nullopt;
  std::optional request = std::move(requests_.front());
  requests_.pop_front();
  return request;
}

void JobControl::put_back(Request request) {
  const std::scoped_lock lock(mutex_);
  requests_.push_front(std::move(request));
}

void JobControl::close() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  requests_.clear();
}

CheckpointMetrics JobControl::metrics() const {
  const std::scoped_lock lock(mutex_);
  return metrics_;
}

std::string await_answer(std::future<std::string> answer) {
  try {
    return answer.get();
  } catch (const std::future_error&) {
    fail("the job ended or failed before its state was saved");
  }
}

}  // namespace weir::detail
