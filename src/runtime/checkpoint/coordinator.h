#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "runtime/checkpoint/checkpointer.h"
#include "runtime/job.h"

namespace weir::detail {

/// Decides when a streaming job takes a checkpoint, one at a time, and when it is over. Only the driver's thread calls
/// it.
class Coordinator {
 public:
  using Instant = std::chrono::steady_clock::time_point;

  /// The host's side. Subtasks go by their number among all of the job's.
  struct Subtasks {
    std::function<void(const Barrier&)> send;
    /// False while it waits for input or for its readers.
    std::function<bool(std::size_t)> is_working;
  };

  Coordinator(const Job& job, Checkpointer& checkpointer, Subtasks subtasks);
  Coordinator(const Coordinator&) = delete;
  ~Coordinator();

  /// Starts or completes a checkpoint if it can. Returns when to call it again if nothing else happens.
  Instant step();

  // What subtasks have done.
  void acknowledge(int vertex, int index);
  void note_end(int vertex, int index);

  /// The subtask will start again from the last checkpoint, and must then be given the pending barrier. Checkpoints go
  /// on because no record passes between regions.
  void rewind(int vertex, int index);

  std::optional<Barrier> pending() const;
  bool is_done() const { return done_; }

  /// Set if the job was stopped with input left: where its state is, if it was kept.
  const std::optional<std::string>& suspended_at() const { return suspended_at_; }

 private:
  struct Pending {
    Barrier barrier;
    Instant started;
    bool after_end;
    bool answers_request;
    Instant next_look = Instant::min();
  };

  void take_request();
  void begin(bool answers_request);
  void complete();
  void refuse_request(const std::exception_ptr& failure);
  Instant watch_slowest();
  void name_slowest(std::size_t number);
  bool is_drained() const;
  std::size_t number_of(int vertex, int index) const { return job_.execution().vertices[vertex].first_subtask + index; }

  const Job& job_;
  Checkpointer& checkpointer_;
  JobControl& control_;
  const Options& options_;
  Subtasks subtasks_;

  Instant due_;
  std::optional<JobControl::Request> request_;
  std::optional<Pending> pending_;
  std::vector<bool> acknowledged_;
  std::vector<bool> ended_;
  std::size_t first_unacknowledged_ = 0;
  std::size_t unended_;
  bool done_ = false;
  std::optional<std::string> suspended_at_;
};

}  // namespace weir::detail
