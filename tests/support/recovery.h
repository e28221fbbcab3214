#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "support/helpers.h"
#include "weir/context.h"

namespace weir::test {

using namespace std::chrono_literals;
using Lines = std::vector<std::string>;

/// The numbers from 0 up to `count`, in four splits, each with its number as its time. They flow as far as it is
/// opened.
class Tap {
 public:
  explicit Tap(long count) : count_(count) {}

  Stream<long> attach(Context& ctx);

  void open_to(long limit) { limit_ = limit; }

  /// Waits until every split of the job has reached the limit.
  void await() const;

 private:
  long count_;
  std::atomic<long> limit_ = 0;
  std::array<std::atomic<long>, 4> reached_{};
};

/// Waits for a checkpoint that starts after now.
void await_checkpoint(JobHandle& job);

/// Ends the job as a crash would, with nothing more saved or committed.
void crash(JobHandle& job);

/// One job, run again and again from one checkpoint folder.
class Recovery : public testing::Test {
 protected:
  using Build = std::function<void(Context& ctx, Stream<long> numbers)>;

  Recovery();

  /// Runs the job with the tap open to `limit`, and hands it over once it has read that far.
  void live(const Build& build, long limit, const std::function<void(JobHandle&)>& end);

  /// Takes a checkpoint at `limit`, reads a little further, and crashes.
  void crash_after(const Build& build, long limit);

  /// Suspends the job at `limit`, and returns the savepoint.
  std::string save_at(const Build& build, long limit);

  JobMetrics finish(const Build& build);

  Lines output() const { return sorted(part_lines(out)); }
  std::string log() const;

  TempFolder folder;
  std::string out = folder / "out";
  long count = 2000;
  Options options;

 private:
  Tap* tap_ = nullptr;
  mutable std::mutex mutex_;
  std::string log_;
};

/// "0" up to `count` - 1, sorted as text.
Lines numbers_to(long count);

/// Changes a byte in the middle of the file.
void damage(const std::string& path);

}  // namespace weir::test
