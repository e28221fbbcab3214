#include "flink.h"

#include <map>
#include <mutex>

namespace conformance {
namespace flink {

const Keyed& Step::keyed(std::size_t side) const {
  const std::optional<Keyed>& keyed = inputs.at(side).keyed;
  if (!keyed) throw std::invalid_argument("the input of a keyed step is not a keyBy");
  return *keyed;
}

Fold::Fold(const std::string& name) {
  static const std::map<std::string, long (*)(long, long)> folds{
      {"sum", plus},
      {"min", [](long a, long b) { return std::min(a, b); }},
      {"max", [](long a, long b) { return std::max(a, b); }},
      {"digest", [](long a, long b) { return plus(times(31, a), b); }}};
  combine_ = folds.at(name);
}

namespace {

/// A key, a value, a timestamp and a watermark.
using Row = std::array<long, 4>;

struct Collected {
  bool by_key = false;
  std::mutex mutex;
  std::vector<Row> rows;
};

/// By the names of the sinks.
using Results = std::map<std::string, Collected>;

Records script(weir::Context& ctx, const Json& json) {
  const auto events = json.value("events", std::vector<std::vector<long>>());
  const auto read = [events](std::size_t& next, weir::SourceOutput<Record>& out) {
    if (next == events.size()) return weir::Read::done;
    const std::vector<long>& event = events[next++];
    if (event.size() == 1) {
      out.watermark(weir::from_millis(event[0]));
    } else {
      out({event[0], event[1]}, weir::from_millis(event[2]));
    }
    return weir::Read::more;
  };
  return ctx.source<Record>(std::vector{0UZ}, read, {.bounded = true, .late = weir::Late::drop});
}

Records socket(weir::Context& ctx) {
  return ctx.socket_stream("localhost", 9000, [](std::string_view) { return Record{}; })
      .with_event_time([](const Record& record) { return weir::from_millis(record.value); }, {}, weir::Late::drop);
}

Records stateless(const std::string& op, const Step& step) {
  const std::string fn = step.json.value("fn", "");
  if (op == "map") {
    return step.input().map([fn, arg = step.json.value("arg", 1L)](Record record) {
      if (fn == "add") return Record{record.key, plus(record.value, arg)};
      return Record{modulo(fn == "keyMod" ? record.key : record.value, arg), record.value};
    });
  }
  if (op == "filter")
    return step.input().filter([odd = fn == "odd"](Record record) { return modulo(record.value, 2) == odd; });
  if (op == "flatMap") {
    return step.input().flat_map([](Record record, Out& out) {
      for (long more = 0; more < modulo(record.value, 3); ++more) out({record.key, plus(record.value, more)});
    });
  }
  if (op == "process") {
    return step.input().process([](Record record, Out& out) {
      const long way = modulo(record.value, 3);
      way == 0 ? out(record) : out(weir::OutputTag<Record>{way == 1 ? "a" : "b"}, record);
    });
  }
  if (op != "coMap") throw std::invalid_argument("unknown operation " + op);
  return step.input(0).connect(step.input(1)).map(std::identity{}, [](Record record) {
    return Record{record.key, times(-1, record.value)};
  });
}

Records make_operator(weir::Context& ctx, const std::string& op, const Step& step) {
  if (op == "source" || op == "script") return script(ctx, step.json);
  if (op == "socket") return socket(ctx);
  if (op == "reduce") return step.keyed().reduce(Fold(step.json.value("fn", "sum")));
  if (op == "keyedProcess") return keyed_process(step);
  if (op == "window") return window(step);
  if (op == "windowJoin" || op == "coGroup") return window_join(step);
  if (op == "intervalJoin") return interval_join(step);
  return stateless(op, step);
}

std::optional<Made> make_virtual(const std::string& op, const Step& step) {
  static const std::map<std::string, Records (Records::*)(Records::Site) const> partitioners{
      {"forward", &Records::forward}, {"rebalance", &Records::rebalance}, {"rescale", &Records::rescale},
      {"shuffle", &Records::shuffle}, {"broadcast", &Records::broadcast}, {"global", &Records::global}};
  if (const auto found = partitioners.find(op); found != partitioners.end())
    return Made{(step.input().*found->second)(Records::Site::current())};
  if (op == "sideOutput") return Made{step.input().side_output(weir::OutputTag<Record>{step.json.at("tag")})};
  if (op == "keyBy") {
    const Keyed keyed = step.input().key_by(&Record::key);
    return Made{keyed, keyed};
  }
  if (op != "union") return std::nullopt;
  std::vector<Records> streams;
  streams.reserve(step.inputs.size());
  for (const Made& input : step.inputs) streams.push_back(input.records);
  return Made{weir::union_of(streams)};
}

void configure(const weir::Configurable& made, const Json& json) {
  made.name(json.at("name"));
  if (json.contains("parallelism")) made.parallelism(json["parallelism"]);
  if (json.contains("maxParallelism")) made.max_parallelism(json["maxParallelism"]);
  if (json.contains("slotSharingGroup")) made.slot_sharing_group(json["slotSharingGroup"]);
  if (json.contains("chain")) json["chain"] == "new" ? made.start_new_chain() : made.disable_chaining();
}

/// Only a function with an emitter sees times, so this sink is an operator that emits nothing.
Records collecting_sink(const Step& step, Collected& into) {
  into.by_key = step.json.at("order") == "perKey";
  return step.input().process([&into](Record record, Out& out) {
    const std::scoped_lock lock(into.mutex);
    into.rows.push_back({record.key, record.value, weir::to_millis(out.timestamp()), weir::to_millis(out.watermark())});
  });
}

void build(weir::Context& ctx, const Json& program, Results& results) {
  std::map<std::size_t, Made> made;
  for (std::size_t index = 0; const Json& json : program.at("steps")) {
    Step step{json, {}};
    for (const std::size_t input : json.value("in", std::vector<std::size_t>())) step.inputs.push_back(made.at(input));
    if (const std::string op = json.at("op"); op == "sink" && json.contains("order")) {
      configure(collecting_sink(step, results[json.at("name")]), json);
    } else if (op == "sink") {
      configure(step.input().sink([](Record) {}), json);
    } else if (std::optional<Made> routed = make_virtual(op, step)) {
      made.emplace(index, *std::move(routed));
    } else {
      configure(made.emplace(index, Made{make_operator(ctx, op, step)}).first->second.records, json);
    }
    ++index;
  }
}

Json rows_of(Collected& collected) {
  std::ranges::stable_sort(collected.rows, {}, [&](Row row) { return collected.by_key ? Row{row[0]} : row; });
  Json rows = Json::array();
  for (const auto& [key, value, time, watermark] : collected.rows)
    rows.push_back(collected.by_key ? Json{key, value, time, watermark} : Json{key, value, time});
  return rows;
}

/// Weir's plan says more than Flink's.
Json graphs_of(const Json& plan) {
  const auto pick = [](const Json& list, std::initializer_list<const char*> fields) {
    Json picked = Json::array();
    for (const Json& item : list) {
      picked.push_back(Json::object());
      for (const char* field : fields) picked.back()[field] = item.at(field);
    }
    return picked;
  };
  const Json& stream = plan.at("stream");
  const Json& job = plan.at("job");
  return {{"stream",
           {{"nodes", pick(stream.at("nodes"), {"id", "name", "parallelism", "slotSharingGroup"})},
            {"edges", pick(stream.at("edges"), {"source", "target", "input", "partitioner", "tag"})}}},
          {"job",
           {{"vertices", pick(job.at("vertices"), {"id", "nodes", "parallelism"})},
            {"edges", job.at("edges")},
            {"slotGroups", job.at("slotGroups")}}},
          {"execution", plan.at("execution")}};
}

}  // namespace
}  // namespace flink

Json answer_flink(const std::string& kind, const Json& program, weir::Options options) {
  options.mode = program.value("mode", "STREAMING") == "BATCH" ? weir::Mode::batch : weir::Mode::streaming;
  options.parallelism = program.value("parallelism", 1);
  if (program.contains("maxParallelism")) options.max_parallelism = program["maxParallelism"];
  options.chaining = program.value("chaining", true);
  options.logger = nullptr;
  flink::Results results;
  try {
    // To Weir, 0 means the default.
    if (options.parallelism == 0) return {{"error", true}};
    weir::Context ctx(options);
    flink::build(ctx, program, results);
    if (kind == "flink-graphs") return flink::graphs_of(Json::parse(ctx.explain(weir::ExplainFormat::json)));
    ctx.execute();
  } catch (const weir::JobError&) {
    throw;
  } catch (const weir::Error&) {
    return {{"error", true}};
  }
  Json answer = Json::object();
  for (auto& [name, collected] : results) answer[name] = flink::rows_of(collected);
  return answer;
}

}  // namespace conformance
