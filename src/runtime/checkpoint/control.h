#pragma once

#include <deque>
#include <exception>
#include <future>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>

#include "weir/detail/runtime/doorbell.h"
#include "weir/metrics.h"

namespace weir::detail {

/// What other threads ask of a streaming job, and learn of its checkpoints. Thread-safe.
class JobControl {
 public:
  struct Request {
    enum class Kind { savepoint, suspend, drain };

    Kind kind;
    /// Where to put a savepoint, if one is wanted.
    std::string folder;
    /// Whether to log its path or its failure, since nobody waits for it.
    bool announced = false;
    std::promise<std::string> path{};
  };

  std::future<std::string> ask(Request request);
  std::optional<Request> take_request();

  /// For the job to answer once it has restarted.
  void put_back(Request request);

  /// Fails the requests that are left, and all later ones.
  void close();

  CheckpointMetrics metrics() const;

  template <class Change>
  void update_metrics(Change change) {
    const std::scoped_lock lock(mutex_);
    change(metrics_);
  }

  /// Rings for each request.
  Doorbell bell;

  /// See `TaskContext`.
  std::stop_source ending;
  std::stop_source draining;

 private:
  mutable std::mutex mutex_;
  std::deque<Request> requests_;
  bool closed_ = false;
  CheckpointMetrics metrics_;
};

/// Throws what went wrong, also if the job ended first.
std::string await_answer(std::future<std::string> answer);

}  // namespace weir::detail
