#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "weir/job_report.h"

namespace weir {

class Clock;
class FileSystem;

/// How a `Stream` job runs. `automatic` is `batch` when every source is bounded, and `streaming` otherwise.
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

/// How a text source treats the bytes that it reads.
struct TextOptions {
  /// Input that is not UTF-8 fails the job. Turn this off to take any bytes as they are.
  bool require_utf8 = true;
};

}  // namespace weir
