#pragma once

#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <ranges>
#include <string>

#include "weir/dataset.h"
#include "weir/detail/csv/read.h"
#include "weir/detail/operators/collection.h"
#include "weir/detail/operators/user_source.h"
#include "weir/error.h"
#include "weir/inlet.h"
#include "weir/job_handle.h"
#include "weir/options.h"
#include "weir/shared.h"
#include "weir/stream/windowed.h"

namespace weir {

/// Makes datasets and streams, and runs their jobs inside this process.
///
/// A context is a guest: it installs no signal handler, reads no arguments, prints nothing, raises no SIGPIPE and
/// never exits. A job that fails throws. For a whole program, see `weir::main`.
class Context {
 public:
  using Site = detail::Site;

  explicit Context(Options options = {});
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  /// Partition `i` of `n` holds the rows from `i * size / n`.
  template <std::ranges::input_range Range>
  [[nodiscard]] auto parallelize(Range&& rows, std::optional<int> partitions = {}, Site site = Site::current()) {
    auto [make, size] = detail::collection_source(std::forward<Range>(rows));
    const auto bytes = static_cast<double>(size * sizeof(detail::ElementOf<Range>));
    return Dataset<detail::ElementOf<Range>>(dataset_source({"parallelize", site}, partitions, std::move(make), bytes));
  }

  template <class T>
  [[nodiscard]] auto parallelize(std::initializer_list<T> rows, std::optional<int> partitions = {},
                                 Site site = Site::current()) {
    return parallelize(std::span(rows), partitions, site);
  }

  /// The lines of a file, or of the files in and below a folder in name order, less those whose names start with `_`
  /// or `.`. The files are listed now, and cut into partitions of equal size.
  [[nodiscard]] Dataset<Text> text_file(const std::string& path, std::optional<int> partitions = {},
                                        TextOptions options = {}, Site site = Site::current());

  /// The rows of such files, each as a `T`: a struct, pair, tuple or array of numbers, text, times and optionals.
  template <class T>
  [[nodiscard]] Dataset<T> csv_file(const std::string& path, CsvOptions options = {},
                                    std::optional<int> partitions = {}, Site site = Site::current()) {
    return Dataset<T>(csv_dataset(path, detail::csv_rows<T>(), options, partitions, site));
  }

  /// A bounded stream. As in Flink it has one subtask, and so keeps its order, unless given a parallelism.
  template <std::ranges::input_range Range>
  auto from_collection(Range&& rows, Site site = Site::current()) {
    using T = detail::ElementOf<Range>;
    auto [make, size] = detail::collection_source(std::forward<Range>(rows));
    return Stream<T>(collection_stream(
        site, detail::AnyCollectionSource::as_stream({std::move(make), detail::record_type<T>()}, size)));
  }

  template <class T>
  auto from_collection(std::initializer_list<T> rows, Site site = Site::current()) {
    return from_collection(std::span(rows), site);
  }

  /// The lines of `text_file`, as a bounded stream. Subtasks take turns at small chunks, in file order.
  Stream<Text> text_stream(const std::string& path, TextOptions options = {}, Site site = Site::current());

  template <class T>
  Stream<T> csv_stream(const std::string& path, CsvOptions options = {}, Site site = Site::current()) {
    return Stream<T>(csv_source(path, detail::csv_rows<T>(), options, site));
  }

  /// The records that a TCP server sends, until it closes. The delimiter "\n" stands for any line ending.
  Stream<Text> socket_text(std::string host, int port, std::string delimiter = "\n", TextOptions options = {},
                           Site site = Site::current());

  /// Each line that a TCP server sends, as `parse` makes it.
  template <class Parse>
  auto socket_stream(std::string host, int port, Parse parse, Site site = Site::current()) {
    using T = detail::Planned<detail::MapStep, Text, Parse>::Out;
    detail::Logic logic{.type = detail::record_type<T>(),
                        .then = {detail::transform<detail::MapStep, Text>(std::move(parse))}};
    return Stream<T>(socket_source(std::move(host), port, "\n", {}, site, std::move(logic)));
  }

  /// What the program pushes into the inlet, until that is closed.
  template <class T>
  Stream<T> from_inlet(const Inlet<T>& inlet, Site site = Site::current()) {
    return Stream<T>(inlet_stream(inlet.queue_, site));
  }

  /// A source of your own. A split is a value that says what is left to read, and the subtasks share them out.
  /// `read(Split&, SourceOutput<T>&)` emits a little, moves the split past it, and returns a `Read`. It should not
  /// block.
  template <class T, std::ranges::input_range Splits, class Reader>
  Stream<T> source(Splits&& splits, Reader read, const SourceOptions& options = {}, Site site = Site::current()) {
    using Split = detail::ElementOf<Splits>;
    constexpr bool fits = std::is_invocable_r_v<Read, detail::Instance<Reader>&, Split&, SourceOutput<T>&>;
    static_assert(fits, "source needs a function of a Split& and a weir::SourceOutput<T>& that returns a weir::Read");
    detail::Logic logic{.type = detail::record_type<T>()};
    if constexpr (fits && detail::require_encodable<Split>()) {
      auto shared = std::make_shared<const std::vector<Split>>(std::from_range, std::forward<Splits>(splits));
      logic.make = detail::factory<detail::UserSource<T, Split, Reader>>(std::move(shared), std::move(read), options);
      logic.states = {{detail::StateKind::splits, schema_of<Split>}};
    }
    return Stream<T>(user_stream(site, std::move(logic), options));
  }

  template <class T>
  [[nodiscard]] Broadcast<T> broadcast(T value) const {
    return Broadcast<T>(std::move(value));
  }

  template <class T, class Merge = std::plus<>>
  [[nodiscard]] Accumulator<T, Merge> accumulator(T initial, Merge merge = {}) const {
    return Accumulator<T, Merge>(std::move(initial), std::move(merge));
  }

  /// Runs the stream operators recorded since the last job, and waits for them to end.
  JobMetrics execute(const std::string& job_name = "Stream job");

  /// Likewise, but in the background. A mistake in the plan throws here, and a failure from `JobHandle::wait`.
  JobHandle start(const std::string& job_name = "Stream job");

  /// The plan that `execute` would run.
  [[nodiscard]] std::string explain(ExplainFormat format = ExplainFormat::text) const;

  /// Makes the jobs that are running throw `Cancelled`, and says whether there were any. Any thread may call it.
  bool cancel();

  /// Likewise, but a streaming job first takes a last checkpoint, or a savepoint if `Options::savepoint_dir` is set,
  /// and then throws `Suspended`. This is what SIGTERM does under `weir::main`.
  bool suspend();

  /// Asks each streaming job for a savepoint in `Options::savepoint_dir`, and says whether there were any. The paths
  /// are logged. This is what SIGUSR1 does.
  bool take_savepoints();

  /// Computes a value that may differ between machines or runs, such as a time, a seed or a listing. Under a
  /// `DriverLog`, only the driver calls `compute`, and copies of the program get its result.
  template <std::invocable Compute>
  auto on_driver(Compute compute) {
    using T = detail::Owned<std::invoke_result_t<Compute>>;
    if constexpr (detail::require_encodable<T>()) return decode<T>(logged([&] { return encode<T>(compute()); }));
  }

  /// The options, with the default number of threads, memory budget, clock and file system filled in.
  const Options& options() const;

  /// How much of the memory budget is taken now.
  std::size_t memory_used() const;

 private:
  friend class Harness;

  detail::DatasetNode dataset_source(detail::Call call, std::optional<int> partitions, detail::OperatorFactory make,
                                     double bytes);
  detail::DatasetNode csv_dataset(const std::string& path, detail::CsvRows rows, CsvOptions options,
                                  std::optional<int> partitions, Site site);
  detail::StreamNode csv_source(const std::string& path, detail::CsvRows rows, CsvOptions options, Site site);
  detail::StreamNode collection_stream(Site site, detail::Logic logic);
  detail::StreamNode socket_source(std::string host, int port, std::string delimiter, TextOptions options, Site site,
                                   detail::Logic logic);
  detail::StreamNode inlet_stream(const std::shared_ptr<detail::InletQueue>& queue, Site site);
  detail::StreamNode user_stream(Site site, detail::Logic logic, const SourceOptions& options);
  std::string logged(const std::function<std::string()>& compute);

  std::shared_ptr<detail::Engine> engine_;
};

}  // namespace weir
