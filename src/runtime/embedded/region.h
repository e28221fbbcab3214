#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <thread>
#include <vector>

#include "runtime/embedded/nudger.h"
#include "runtime/embedded/pace_group.h"
#include "runtime/embedded/subtask.h"

namespace weir::detail {

/// One try at running the subtasks that pipelined exchanges join, each on a thread of its own. They fail together.
class RegionRun {
 public:
  /// `subtasks` has a place for every subtask of the job, and this fills those of its `members`. A failure fails the
  /// `whole` job, unless it is one that may pass and the region `may_restart`.
  RegionRun(Run& whole, Subtasks& subtasks, const std::vector<SubtaskId>& members, std::size_t credit,
            bool may_restart);

  ~RegionRun();

  /// The last thread to return calls `on_exit`. Those of tasks that have ended return once they are released.
  void start(Nudger& nudger, const std::function<void()>& on_exit);

  void join() { threads_.clear(); }
  Run& run() { return run_; }

 private:
  void on_failure();
  void run_subtask(Subtask& subtask, Nudger& nudger);

  Run& whole_;
  Run run_;
  Subtasks& subtasks_;
  std::vector<Subtask*> members_;
  bool may_restart_;
  PaceGroup pace_;
  std::atomic<std::size_t> running_ = 0;
  std::vector<std::jthread> threads_;
  std::optional<std::stop_callback<std::function<void()>>> on_failure_;
  std::optional<std::stop_callback<std::function<void()>>> on_stop_;
};

}  // namespace weir::detail
