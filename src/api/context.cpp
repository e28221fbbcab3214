#include "weir/context.h"

#include <algorithm>

#include "api/engine.h"
#include "io/socket_source.h"
#include "io/text_source.h"
#include "plan/lineage.h"

namespace weir {
namespace {

using detail::Engine;

detail::Listing list_on_driver(Engine& engine, const std::string& path) {
  return engine.on_driver([&] { return detail::list_input(*engine.options().file_system, path); });
}

plan::Transformation source_step(std::string name, detail::Site site) {
  plan::Transformation step{{.name = std::move(name), .site = site}, plan::Transformation::Kind::source};
  step.stateful = true;
  return step;
}

Stream<Text> text_stream_of(const std::shared_ptr<Engine>& engine, plan::Transformation step,
                            detail::OperatorFactory make) {
  return Stream<Text>({engine, engine->record(std::move(step), {std::move(make), detail::record_type<Text>()})});
}

}  // namespace

Context::Context(Options options) : engine_(std::make_shared<Engine>(std::move(options))) {}

// A recorded function may have captured a handle, which would keep the engine alive for ever.
Context::~Context() { engine_->forget_recorded(); }

Dataset<Text> Context::text_file(const std::string& path, std::optional<int> partitions, TextOptions options,
                                 Site site) {
  // Few, large partitions let each task combine the most before a shuffle.
  constexpr std::uint64_t largest_partition = 1 << 30;
  detail::Listing listing = list_on_driver(*engine_, path);
  const int width = engine_->parallelism();
  const auto rounds = static_cast<int>(detail::total_size(listing) / largest_partition / width + 1);
  auto make = detail::text_source(std::move(listing), detail::Dealing::stretches, options);
  return Dataset<Text>(dataset_source("text_file", site, partitions.value_or(rounds * width), std::move(make)));
}

Stream<Text> Context::text_stream(const std::string& path, TextOptions options, Site site) {
  auto make = detail::text_source(list_on_driver(*engine_, path), detail::Dealing::turns, options);
  return text_stream_of(engine_, source_step("Text files", site), std::move(make));
}

Stream<Text> Context::socket_text(std::string host, int port, std::string delimiter, TextOptions options, Site site) {
  plan::Transformation step = source_step("Socket", site);
  step.parallelism = 1;
  step.single_reader = true;
  step.bounded = step.stateful = false;
  return text_stream_of(engine_, std::move(step),
                        detail::socket_source(std::move(host), port, std::move(delimiter), options));
}

void Context::execute(const std::string& job_name) { engine_->execute(job_name); }
std::string Context::explain(ExplainFormat format) const { return engine_->explain("Stream job", format); }
bool Context::cancel() { return engine_->cancel(); }
const Options& Context::options() const { return engine_->options(); }
std::size_t Context::memory_used() const { return engine_->budget().used(); }

detail::DatasetNode Context::dataset_source(std::string name, Site site, std::optional<int> partitions,
                                            detail::OperatorFactory make) {
  plan::Node node = engine_->new_rdd(std::move(name), site, std::move(make));
  return {engine_, plan::source_rdd(std::move(node), partitions.value_or(engine_->parallelism()))};
}

detail::StreamNode Context::collection_stream(Site site, detail::Logic logic) {
  plan::Transformation step = source_step("Collection", site);
  step.parallelism = 1;
  return {engine_, engine_->record(std::move(step), std::move(logic))};
}

std::string Context::logged(const std::function<std::string()>& compute) { return engine_->logged(compute); }

}  // namespace weir
