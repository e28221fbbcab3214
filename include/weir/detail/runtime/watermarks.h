#pragma once

#include <cstddef>
#include <memory>

#include "weir/detail/runtime/source.h"

namespace weir::detail {

/// The host's side of alignment, for one source subtask.
class Pace {
 public:
  /// Where a subtask is, or needs the others to be. One that has no backlog says `latest` for `with_backlog`.
  struct Position {
    Time with_backlog;
    Time unless_idle;

    bool operator==(const Position&) const = default;
  };

  /// Whether any other is behind `needed`. If so, the task's bell rings once none is.
  virtual bool must_wait(Position own, Position needed) = 0;

 protected:
  ~Pace() = default;
};

/// Keeps a watermark for each split of a source, and advances an operator's outlet by the slowest. Without a source,
/// all records are one split. In batch mode it does nothing.
class Watermarks {
 public:
  Watermarks(Operator& owner, Source* source, const EventTimeOptions& options);
  ~Watermarks();

  /// Call it before records of the current split are emitted.
  void announce(std::size_t records);

  /// For the current split. It goes out at the next `publish`.
  void raise(Time watermark);
  void publish();

  /// The latest timestamp that may move a watermark.
  Time horizon() const;
  Time tick(Time now);

  // For the source.
  void start(int splits);
  void resume(int split, Time watermark);
  void before_read();
  void after_read(int split, Read outcome);

  /// Whether the split that was just read should go on while it is the slowest.
  bool wants_more_of_current() const;
  Time of(int split) const;
  bool must_wait();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace weir::detail
