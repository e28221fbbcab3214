#include "runtime/checkpoint/coordinator.h"

#include <algorithm>

#include "base/errors.h"
#include "weir/clock.h"

namespace weir::detail {

using Kind = JobControl::Request::Kind;

Coordinator::Coordinator(const Job& job, Checkpointer& checkpointer, Subtasks subtasks)
    : job_(job),
      checkpointer_(checkpointer),
      control_(checkpointer.control()),
      options_(checkpointer.options()),
      subtasks_(std::move(subtasks)),
      due_(checkpointer.is_periodic() ? options_.clock->now() + options_.checkpoint.interval : Instant::max()),
      ended_(job.execution().subtasks),
      unended_(ended_.size()) {}

Coordinator::~Coordinator() {
  if (request_) control_.put_back(*std::move(request_));
}

Coordinator::Instant Coordinator::step() {
  if (pending_ && first_unacknowledged_ == acknowledged_.size()) complete();
  if (done_) return Instant::max();
  if (pending_) return watch_slowest();
  if (!request_) take_request();

  const bool answers = request_ && (request_->kind != Kind::drain || unended_ == 0);
  if (!answers && unended_ == 0 && !checkpointer_.is_periodic()) {
    done_ = true;
  } else if (answers || unended_ == 0) {
    begin(answers);
  } else if (!is_drained()) {
    // A checkpoint half way through draining could not be resumed.
    if (options_.clock->now() < due_) return due_;
    begin(false);
  }
  return pending_ ? watch_slowest() : Instant::max();
}

void Coordinator::take_request() {
  while (!request_ && (request_ = control_.take_request())) {
    try {
      if (!request_->folder.empty()) checkpointer_.prepare_savepoint(request_->folder);
    } catch (const Error&) {
      // A job that the program was told to stop must not run on. It fails after its last checkpoint.
      if (!request_->announced || request_->kind == Kind::savepoint) refuse_request(std::current_exception());
    }
  }
  if (!request_ || request_->kind != Kind::drain) return;
  control_.draining.request_stop();
  control_.ending.request_stop();
}

void Coordinator::refuse_request(const std::exception_ptr& failure) {
  if (request_->announced && options_.logger)
    options_.logger(LogLevel::warning, "no savepoint was taken: " + describe(failure));
  request_->path.set_exception(failure);
  request_.reset();
}

bool Coordinator::is_drained() const {
  return control_.draining.stop_requested() || (control_.ending.stop_requested() && job_.is_endless());
}

void Coordinator::begin(bool answers_request) {
  const bool last = unended_ == 0 || (answers_request && request_->kind != Kind::savepoint);
  const Barrier barrier{.number = checkpointer_.next_number(), .seals = answers_request, .last = last};
  pending_ = {barrier, options_.clock->now(), unended_ == 0, answers_request};
  acknowledged_.assign(ended_.size(), false);
  first_unacknowledged_ = 0;
  subtasks_.send(barrier);
}

void Coordinator::complete() {
  const Pending pending = *std::exchange(pending_, std::nullopt);
  // A region that has restarted since the barrier set out has input left.
  const bool finished = pending.after_end && unended_ == 0;
  const Checkpointer::Completed completed =
      checkpointer_.complete({.finished = finished,
                              .drained = is_drained(),
                              .last = pending.barrier.last,
                              .savepoint_folder = pending.answers_request ? request_->folder : ""});
  const Instant now = options_.clock->now();
  const auto taken = std::chrono::round<Duration>(now - pending.started);
  if (checkpointer_.is_periodic()) due_ = pending.started + options_.checkpoint.interval;
  control_.update_metrics([&](CheckpointMetrics& metrics) {
    ++metrics.completed;
    metrics.last_duration = taken;
    metrics.last_bytes = completed.bytes;
    metrics.in_progress = false;
  });
  if (options_.logger) {
    options_.logger(LogLevel::info,
                    concat("checkpoint ", pending.barrier.number, " completed in ", taken.count(), " ms, with ",
                           spell_bytes(completed.bytes), "; last was ", control_.metrics().slowest_task));
  }

  done_ = pending.barrier.last;
  if (done_ && (!finished || control_.draining.stop_requested())) suspended_at_ = completed.path;
  if (!pending.answers_request) return;
  if (completed.failure) {
    refuse_request(completed.failure);
    if (done_) std::rethrow_exception(completed.failure);
    return;
  }
  if (request_->announced && !done_ && options_.logger)
    options_.logger(LogLevel::warning, "took the savepoint " + completed.path);
  std::exchange(request_, std::nullopt)->path.set_value(completed.path);
}

void Coordinator::acknowledge(int vertex, int index) {
  for (const int node : job_.graph().vertices[vertex].nodes) checkpointer_.acknowledge(node, index);
  acknowledged_[number_of(vertex, index)] = true;
  while (first_unacknowledged_ < acknowledged_.size() && acknowledged_[first_unacknowledged_]) ++first_unacknowledged_;
  if (first_unacknowledged_ == acknowledged_.size()) name_slowest(number_of(vertex, index));
}

/// Subtasks are numbered from the sources on, so the first that is at work without having answered holds up the rest.
Coordinator::Instant Coordinator::watch_slowest() {
  const Instant now = options_.clock->now();
  if (now < pending_->next_look) return pending_->next_look;
  std::size_t number = first_unacknowledged_;
  while (number < acknowledged_.size() && (acknowledged_[number] || !subtasks_.is_working(number))) ++number;
  name_slowest(number < acknowledged_.size() ? number : first_unacknowledged_);
  return pending_->next_look = now + std::chrono::milliseconds(100);
}

void Coordinator::name_slowest(std::size_t number) {
  const std::vector<plan::ExecutionVertex>& vertices = job_.execution().vertices;
  const auto vertex = std::ranges::upper_bound(vertices, number, {}, &plan::ExecutionVertex::first_subtask) - 1;
  control_.update_metrics([&](CheckpointMetrics& metrics) {
    metrics.in_progress = true;
    metrics.slowest_task = concat(job_.graph().vertices[vertex - vertices.begin()].name, " (subtask ",
                                  number - vertex->first_subtask, ')');
  });
}

void Coordinator::note_end(int vertex, int index) {
  ended_[number_of(vertex, index)] = true;
  --unended_;
}

void Coordinator::rewind(int vertex, int index) {
  for (const int node : job_.graph().vertices[vertex].nodes) checkpointer_.rewind(node, index);
  const std::size_t number = number_of(vertex, index);
  unended_ += ended_[number];
  ended_[number] = false;
  if (!pending_) return;
  // The job is not at its end after all.
  if (!pending_->answers_request) pending_->barrier.last = pending_->after_end = false;
  acknowledged_[number] = false;
  first_unacknowledged_ = std::min(first_unacknowledged_, number);
}

std::optional<Barrier> Coordinator::pending() const {
  return pending_.transform([](const Pending& each) { return each.barrier; });
}

}  // namespace weir::detail
