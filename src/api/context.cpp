#include "weir/context.h"

#include <algorithm>

#include "api/engine.h"
#include "base/errors.h"
#include "io/csv/parser.h"
#include "io/file_source.h"
#include "io/inlet_source.h"
#include "io/socket_source.h"
#include "plan/lineage.h"

namespace weir {
namespace {

using detail::Engine;
using EnginePtr = std::shared_ptr<Engine>;

detail::Listing list_on_driver(Engine& engine, const std::string& path, bool may_be_empty = false) {
  return engine.on_driver([&] { return detail::list_input(*engine.options().file_system, path, may_be_empty); });
}

plan::Transformation source_step(std::string name, detail::Site site) {
  return {{.name = std::move(name), .site = site}, plan::Transformation::Kind::source};
}

/// A source with one reader, no end, and no position to go back to.
plan::Transformation live_step(std::string name, detail::Site site) {
  plan::Transformation step = source_step(std::move(name), site);
  step.parallelism = 1;
  step.needs = {.one_subtask = true};
  step.bounded = false;
  return step;
}

std::unique_ptr<detail::LineParser> plain_lines(detail::MemoryBudget&) {
  return std::make_unique<detail::PlainLines>();
}

detail::DatasetNode source_of(const EnginePtr& engine, detail::Call call, int partitions, detail::OperatorFactory make,
                              double bytes) {
  return {engine,
          Engine::adopt(plan::source_rdd(engine->new_rdd(std::move(call), {std::move(make)}), partitions, bytes))};
}

detail::DatasetNode file_dataset(const EnginePtr& engine, detail::Call call, const std::string& path,
                                 std::optional<int> partitions, TextOptions options, detail::LineParserFactory parser) {
  // Few, large partitions let each task combine the most before a shuffle.
  constexpr std::uint64_t largest_partition = 1 << 30;
  detail::Listing listing = list_on_driver(*engine, path);
  const std::uint64_t bytes = detail::total_size(listing);
  const int width = engine->parallelism();
  const auto rounds = static_cast<int>(bytes / largest_partition / width + 1);
  auto make = detail::file_dataset_source(std::move(listing), options, std::move(parser));
  return source_of(engine, std::move(call), partitions.value_or(rounds * width), std::move(make),
                   static_cast<double>(bytes));
}

detail::StreamNode file_stream(const EnginePtr& engine, plan::Transformation step, const std::string& path,
                               TextOptions options, detail::LineParserFactory parser, const detail::RecordType* type) {
  // A job that is restored may have read all the files that there were.
  const bool may_be_restored = !engine->options().checkpoint.dir.empty() || !engine->options().restore.path.empty();
  detail::Logic logic = detail::file_stream_source(
      engine->options().file_system, list_on_driver(*engine, path, may_be_restored), options, std::move(parser), type);
  return {engine, engine->record(std::move(step), std::move(logic))};
}

}  // namespace

Context::Context(Options options) : engine_(std::make_shared<Engine>(std::move(options))) {}

// A recorded function may have captured a handle, which would keep the engine alive for ever.
Context::~Context() { engine_->forget_recorded(); }

Dataset<Text> Context::text_file(const std::string& path, std::optional<int> partitions, TextOptions options,
                                 Site site) {
  return Dataset<Text>(file_dataset(engine_, {"text_file", site}, path, partitions, options, plain_lines));
}

detail::DatasetNode Context::csv_dataset(const std::string& path, detail::CsvRows rows, CsvOptions options,
                                         std::optional<int> partitions, Site site) {
  return file_dataset(engine_, {"csv_file", site}, path, partitions, {}, detail::csv_parser(rows, options));
}

Stream<Text> Context::text_stream(const std::string& path, TextOptions options, Site site) {
  // NOLINTNEXTLINE(modernize-return-braced-init-list): the constructor is explicit
  return Stream<Text>(
      file_stream(engine_, source_step("Text files", site), path, options, plain_lines, detail::record_type<Text>()));
}

detail::StreamNode Context::csv_source(const std::string& path, detail::CsvRows rows, CsvOptions options, Site site) {
  return file_stream(engine_, source_step("CSV files", site), path, {}, detail::csv_parser(rows, options), rows.type);
}

Stream<Text> Context::socket_text(std::string host, int port, std::string delimiter, TextOptions options, Site site) {
  // NOLINTNEXTLINE(modernize-return-braced-init-list): the constructor is explicit
  return Stream<Text>(
      socket_source(std::move(host), port, std::move(delimiter), options, site, {.type = detail::record_type<Text>()}));
}

detail::StreamNode Context::socket_source(std::string host, int port, std::string delimiter, TextOptions options,
                                          Site site, detail::Logic logic) {
  logic.make = detail::socket_source(std::move(host), port, std::move(delimiter), options);
  logic.replay = detail::Logic::Replay::never;
  return {engine_, engine_->record(live_step("Socket", site), std::move(logic))};
}

detail::StreamNode Context::inlet_stream(const std::shared_ptr<detail::InletQueue>& queue, Site site) {
  return {engine_, engine_->record(live_step("Inlet", site), detail::inlet_source(queue))};
}

detail::StreamNode Context::user_stream(Site site, detail::Logic logic, const SourceOptions& options) {
  if (options.retry_after <= Duration(0)) detail::fail("a source's retry_after must be positive");
  detail::check(options.event_time);
  plan::Transformation step = source_step("Custom", site);
  step.bounded = options.bounded;
  step.late = options.late;
  return {engine_, engine_->record(std::move(step), std::move(logic))};
}

JobMetrics Context::execute(const std::string& job_name) { return engine_->execute(job_name).metrics; }
std::string Context::explain(ExplainFormat format) const { return engine_->explain("Stream job", format); }
bool Context::cancel() { return engine_->cancel(); }
bool Context::suspend() { return engine_->suspend(); }
bool Context::take_savepoints() { return engine_->take_savepoints(); }
const Options& Context::options() const { return engine_->options(); }
std::size_t Context::memory_used() const { return engine_->storage().budget().used(); }

detail::DatasetNode Context::dataset_source(detail::Call call, std::optional<int> partitions,
                                            detail::OperatorFactory make, double bytes) {
  return source_of(engine_, std::move(call), partitions.value_or(engine_->parallelism()), std::move(make), bytes);
}

detail::StreamNode Context::collection_stream(Site site, detail::Logic logic) {
  plan::Transformation step = source_step("Collection", site);
  step.parallelism = 1;
  return {engine_, engine_->record(std::move(step), std::move(logic))};
}

std::string Context::logged(const std::function<std::string()>& compute) { return engine_->logged(compute); }

}  // namespace weir
