#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "weir/detail/memory/budget.h"
#include "weir/detail/runtime/batch.h"
#include "weir/detail/runtime/doorbell.h"
#include "weir/detail/state/snapshot.h"
#include "weir/task_info.h"
#include "weir/time.h"

namespace weir {
class Clock;
class FileSystem;
}  // namespace weir

namespace weir::detail {

class Operator;
class Output;
class Pace;
class Source;
class Storage;
struct Meter;
struct StateHome;

/// What a host lends a task for its lifetime.
struct TaskContext {
  TaskInfo info;
  int key_groups;
  Storage& storage;
  MemoryBudget& budget;
  FileSystem& files;
  Clock& clock;
  Output& output;

  /// Whether the job runs stage by stage. Then there are neither watermarks nor ticks.
  bool batch = false;

  /// Requested when sources that have no end should end all the same.
  std::stop_token ending{};

  /// Requested when those that have an end should not read on to it either.
  std::stop_token draining{};

  /// Keeps the task's source in step with others, if it is set.
  Pace* pace = nullptr;

  /// A host may run a partition as several tasks, each on a share of one exchange.
  int slice = 0;
  int slices = 1;

  /// Has the host poll and tick the task again. It also rings when the job is stopped or ended.
  std::shared_ptr<Doorbell> bell = std::make_shared<Doorbell>();

  /// The host sets this, from any thread, to have a busy task check `info.stop` and send what it has buffered.
  /// Operators look at it between records, so a slow function delays neither.
  std::atomic<bool> attention = false;

  /// Whether the tick at hand comes because the task has run out of input.
  bool starved = false;

  /// Processing time, as last read. A busy streaming task reads it every few milliseconds.
  Time recently = earliest;

  Time now();
};

/// Where one copy of an operator runs. Below a union, an RDD's partition is not its task's.
struct Placement {
  TaskContext& task;
  TaskInfo info;

  // Of a stream operator.
  Meter* meter = nullptr;
  Late late = Late::drop;

  /// Whether a source should leave all that it could share out to its first subtask.
  bool one_reader = false;

  /// Whether its records go to a side input, to which a restore must add none.
  bool feeds_side_input = false;

  /// The task's source, if each batch that reaches the operator comes straight from the split that is being read.
  Source* source = nullptr;

  /// Null unless the host takes snapshots.
  Journal* journal = nullptr;

  StateHome state_home() const;
};

/// The outcome of one bounded step of a source.
struct Poll {
  enum class Status { more, idle, done };
  Status status;

  /// When idle, the descriptor that turns readable once another step is worth taking, if there is one.
  int wake_fd = -1;
};

/// A failed record's trail, followed upstream one operator at a time.
struct Origin {
  /// Its row in the batch at hand, if it can still be told.
  std::optional<std::size_t> row;

  /// Set by the operator that brought it into the task.
  std::string position;
};

/// An operator's way to the rest of its task.
class Outlet {
 public:
  virtual void emit(Batch& batch) = 0;

  /// Whether `emit` leaves a batch as it was.
  virtual bool only_reads() const = 0;

  /// Follows what has been emitted.
  virtual void advance(Progress progress) = 0;

  /// The operator to emit a side output through, or null if nothing reads it.
  virtual Operator* side(std::string_view tag, const RecordType& type) = 0;

  /// Has the task call `Operator::resume`, once the host has had its turn.
  virtual void resume_later() = 0;

  /// Answers `TaskContext::attention`: throws if the job has stopped, and flushes the task otherwise.
  virtual void attend() = 0;

  /// Ends the task well, though it has input left: flushes, and throws past the operators upstream.
  [[noreturn]] virtual void halt() = 0;

 protected:
  ~Outlet() = default;
};

/// One step of a task. Only the task's thread calls it, and it emits only during a call.
class Operator {
 public:
  explicit Operator(const Placement& placement)
      : task_(placement.task), meter_(placement.meter), journal_(placement.journal) {}
  virtual ~Operator();

  /// Sources only.
  virtual Poll poll();

  /// May move records out of `batch`, and must not point into it afterwards. `port` tells the sides of a join apart.
  /// By default the batch passes through.
  virtual void push(int port, Batch& batch);

  /// Whether `push` leaves a batch as it was, so that it may be given one that is shared.
  virtual bool only_reads() const;

  /// That of all its inputs together has changed. By default it passes through.
  virtual void progress(Progress progress);

  /// Comes between other calls: before the task waits, and every few milliseconds while it is busy. Returns the
  /// processing time at which it needs the next, or `latest`.
  virtual Time tick(Time now);

  /// Does the next bounded round of what it put off.
  virtual void resume();

  virtual void end_port(int port);

  /// Called once after the last batch, and never if the job has failed. Time has then run out.
  virtual void finish();

  /// Sinks and exchange writers only: passes on what is buffered. It may come in the midst of `push`.
  virtual void flush();

  /// Gives the journal its state as of the input so far. It also comes after `finish`, and to a source
  /// without a journal.
  virtual void snapshot(const Barrier& barrier);

  /// Called once before any input, if it has a journal. Those downstream have been restored.
  virtual void restore();

  /// Turns a row of the batch that it is emitting into a row of its own input, or into a position.
  virtual void trace(Origin& origin);

  virtual void connect(Outlet& outlet);
  Outlet& outlet() const { return *outlet_; }
  TaskContext& task() const { return task_; }

  /// Null in a `Dataset`'s task.
  Meter* meter() const { return meter_; }
  Journal* journal() const { return journal_; }
  Time watermark() const { return watermark_; }

  /// Calls `step(row)` for each row, and remembers the one that throws.
  template <class Step>
  void for_each_row(std::size_t rows, Step step) {
    std::size_t row = 0;
    try {
      for (; row < rows; ++row) step(row);
    } catch (...) {
      failed_row_ = first_row_ + row;
      throw;
    }
  }

  virtual std::optional<std::size_t> failed_row() const;

 protected:
  void set_watermark(Time time) { watermark_ = time; }

  /// Takes a batch of `rows` in stretches. `take(first)` deals with some from there on, and returns how many.
  template <class Take>
  void for_each_stretch(std::size_t rows, Take take) {
    while (first_row_ < rows) first_row_ += take(first_row_);
    first_row_ = 0;
  }

  std::size_t first_row() const { return first_row_; }

 private:
  TaskContext& task_;
  Meter* meter_;
  Journal* journal_;
  Outlet* outlet_ = nullptr;
  Time watermark_ = earliest;
  std::size_t first_row_ = 0;
  std::optional<std::size_t> failed_row_;
};

/// An operator with keyed state. In batch mode its input comes sorted by key, so that it holds few keys at a time.
class KeyByKey {
 public:
  /// Whether it can take records in their order of arrival for now, which spares the sort.
  virtual bool has_room() = 0;

  /// The records to come before the next `end_keys` are after `time`.
  virtual void reach(Time time) = 0;

  /// No more records will come of the sorted keys so far.
  virtual void end_keys() = 0;

 protected:
  ~KeyByKey() = default;
};

}  // namespace weir::detail
