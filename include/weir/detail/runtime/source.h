#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "weir/detail/runtime/operator.h"

namespace weir {

/// What came of one step of reading a split.
enum class Read {
  more,

  /// It has nothing for now.
  empty,
  done,
};

namespace detail {

class Watermarks;

/// Reads splits that each have their own event time, a little at a time and the slowest first.
class Source : public Operator {
 public:
  /// Splits that are level in time are read in order, or else in turns.
  Source(const Placement& placement, bool in_turns);
  ~Source() override;

  Poll poll() final;
  Time tick(Time now) override;

  /// Before the first poll. The first to listen sets the pace.
  void listen(Watermarks& watermarks) { listeners_.push_back(&watermarks); }

  /// The split that is being read.
  int current() const { return current_; }
  virtual std::string name_of(int split) const = 0;

 protected:
  /// Called at the first poll. Returns the number of splits.
  virtual int start() = 0;
  virtual Read read(int split) = 0;

  /// Whether time waits for a first look at the split.
  bool is_awaited(int split) const;

  /// How much of `usual` to read in a step. It is less while steps are slow, since a barrier waits for one to end.
  std::size_t portion(std::size_t usual) const { return std::max<std::size_t>(usual >> restraint_, 1); }

  /// For a source whose splits are their own positions. Those that are empty are done.
  void save_splits(std::vector<std::optional<std::string>> splits);
  std::vector<std::string> restore_splits();

  /// How to tell when an empty split is worth another try, besides the task's bell.
  void retry_on(int fd) { wake_fd_ = fd; }
  void retry_after(Duration pause) { pause_ = pause; }

 private:
  void enqueue(int split, Time not_before = earliest);
  void enqueue_resting();
  Read timed_read();

  bool in_turns_;
  bool is_checkpointed_;
  int restraint_;
  std::vector<Time> restored_watermarks_;
  bool started_ = false;
  int current_ = 0;
  std::uint64_t turn_ = 0;
  std::set<std::tuple<Time, std::uint64_t, int>> ready_;
  std::vector<int> resting_;  // found empty
  bool any_empty_ = false;
  std::vector<Watermarks*> listeners_;
  int wake_fd_ = -1;
  std::optional<Duration> pause_;
};

}  // namespace detail
}  // namespace weir
