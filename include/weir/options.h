#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "weir/job_report.h"
#include "weir/time.h"

namespace weir {

class Clock;
class FileSystem;

/// How a `Stream` job runs. `automatic` is `batch` when every source is bounded and no state is saved or restored.
enum class Mode { streaming, batch, automatic };

enum class ExplainFormat { text, json, dot, trace };

enum class LogLevel { info, warning };

/// Called from any thread.
using Logger = std::function<void(LogLevel, std::string_view message)>;

/// Carries the results of `Context::on_driver` from a program to the copies of it that build the same plan elsewhere.
class DriverLog {
 public:
  virtual ~DriverLog() = default;

  /// The next entry, if the driver has already been here.
  virtual std::optional<std::string> replay() = 0;

  virtual void record(std::string_view entry) = 0;
};

struct CheckpointOptions {
  /// Empty means no checkpoints. The same program, run again, resumes from the newest in it.
  std::string dir{};
  Duration interval = std::chrono::seconds(10);
  int kept = 3;
};

struct RestoreOptions {
  /// A savepoint or checkpoint to start from, unless the run has gone on from there in its own checkpoint folder.
  std::string path{};

  /// The ids of saved states to leave behind.
  std::vector<std::string> drop{};

  /// Goes on after a drained stop, with input files whose times have changed, and without uncommitted output files.
  bool force = false;

  /// If set, the first stream job reads the state, throws `Explained`, and touches no sink.
  bool check = false;
};

/// For a `TransientError` in a job with checkpoints. The delay doubles each time.
struct RestartOptions {
  int attempts = 10;
  Duration first_delay{100};
  Duration longest_delay = std::chrono::seconds(10);
};

struct Options {
  /// Partitions of a `Dataset` and subtasks of a `Stream` operator, unless they say otherwise. 0 means `threads`.
  int parallelism = 0;

  /// The size of the pool that runs batch tasks. 0 means the cores that the process may use.
  int threads = 0;

  /// The memory budget in bytes. 0 means 60% of the cgroup's limit, or of the machine's memory.
  std::size_t memory = 0;

  /// Where data beyond the budget goes. Empty means `$TMPDIR`, or else `/tmp`.
  std::string temp_dir{};

  Mode mode = Mode::streaming;

  /// For every `Stream` operator without its own.
  std::optional<int> max_parallelism{};

  bool chaining = true;

  CheckpointOptions checkpoint{};
  RestoreOptions restore{};
  RestartOptions restart{};

  /// For `Context::suspend` and `Context::take_savepoints`: where savepoints go, and whether to drain.
  std::string savepoint_dir{};
  bool drain = false;

  /// If set, the first job throws `Explained` instead of running.
  std::optional<ExplainFormat> explain{};

  /// Sends every exchanged batch through its codec, as a cluster would. For testing a `Codec`.
  bool force_encoding = false;

  /// Called after each `Dataset` job that succeeds, on the thread that ran it.
  std::function<void(const JobReport&)> on_job_end{};

  /// Null means silence, the real clock, the local file system, and no copies to log for.
  Logger logger{};
  std::shared_ptr<Clock> clock{};
  std::shared_ptr<FileSystem> file_system{};
  std::shared_ptr<DriverLog> driver_log{};
};

/// Thrown under `Options::explain`. It is no `std::exception`, so that a job's own handlers let it through.
struct Explained {
  std::string plan;
};

/// When a streaming job's sink closes a file, so that it can be committed.
struct RollOptions {
  std::uint64_t size = 128 << 20;
  /// From its first record.
  Duration age = std::chrono::minutes(1);
};

/// How a text source treats the bytes that it reads.
struct TextOptions {
  /// Input that is not UTF-8 fails the job. Turn this off to take any bytes as they are.
  bool require_utf8 = true;
};

}  // namespace weir
