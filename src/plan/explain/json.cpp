#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>
#include <tuple>

#include "plan/explain/formats.h"
#include "plan/explain/reasons.h"

namespace weir::plan {
namespace {

using Json = nlohmann::ordered_json;

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json list_of(const auto& items, auto convert) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(convert(item));
  return list;
}

/// Flink's lists compare field by field, in the order that the fields are written.
Json sorted_by(Json list, std::initializer_list<const char*> fields) {
  std::ranges::stable_sort(list.get_ref<Json::array_t&>(), [&](const Json& a, const Json& b) {
    const auto* field = std::ranges::find_if(fields, [&](const char* name) { return a[name] != b[name]; });
    return field != fields.end() && a[*field] < b[*field];
  });
  return list;
}

std::string print(const Json& document) { return document.dump(2, ' ', false, Json::error_handler_t::replace) + '\n'; }

Json site_of(const Node& node) { return {{"file", node.site.file_name()}, {"line", node.site.line()}}; }

Json stage_json(const Stage& stage) {
  Json json{{"id", stage.id},
            {"kind", stage.feeds ? "shuffle-map" : "result"},
            {"last", stage.last->id},
            {"rdds", list_of(stage.rdds, [](const Rdd* rdd) { return rdd->id; })},
            {"tasks", stage.tasks}};
  if (stage.feeds) json["feeds"] = {stage.feeds->reader->id, stage.feeds->input};
  json["parents"] = stage.parents;
  json["ran"] = !stage.skipped;
  return json;
}

Json rdd_json(const Rdd* rdd) {
  const auto dependency_json = [&](const Dependency& dependency) {
    return Json{{"rdd", dependency.parent->id},
                {"kind", dependency.is_shuffle() ? "shuffle" : "narrow"},
                {"reason", why_shuffled_or_not(*rdd, dependency)}};
  };
  return {{"id", rdd->id},
          {"name", rdd->name},
          {"partitions", rdd->partitions},
          {"partitioner", partitioner_kind(*rdd)},
          {"site", site_of(*rdd)},
          {"dependencies", list_of(rdd->dependencies, dependency_json)}};
}

Json settings_json(const StreamGraph& graph) {
  const auto& [job_name, mode, execution, checkpoint, restore] = graph.settings;
  return {
      {"jobName", job_name},
      {"runtimeMode", name_of(mode)},
      {"effectiveMode", name_of(graph.mode)},
      {"execution",
       {{"parallelism", execution.parallelism},
        {"maxParallelism", or_null(execution.max_parallelism)},
        {"chaining", execution.chaining}}},
      {"checkpoint", {{"directory", or_null(checkpoint.directory)}, {"intervalMs", or_null(checkpoint.interval_ms)}}},
      {"savepointRestore", {{"path", or_null(restore.path)}}}};
}

Json stream_json(const StreamPlan& plan) {
  const StreamGraph& graph = plan.stream;
  std::map<int, int> max_parallelism;
  for (const auto& [vertex, execution] : std::views::zip(plan.job.vertices, plan.execution.vertices)) {
    for (const int node : vertex.nodes) max_parallelism[node] = execution.max_parallelism;
  }
  const auto edge_id = [&](int edge) { return graph.edges[edge].id; };
  const auto node_json = [&](const StreamNode& node) {
    return Json{{"id", node.id},
                {"name", node.name},
                {"parallelism", node.parallelism},
                {"slotSharingGroup", node.slot_sharing_group},
                {"maxParallelism", max_parallelism[node.id]},
                {"inEdges", list_of(node.in_edges, edge_id)},
                {"outEdges", list_of(node.out_edges, edge_id)},
                {"site", site_of(*node.transformation)}};
  };
  const auto edge_json = [&](const StreamEdge& edge) {
    return Json{{"source", edge.source},
                {"target", edge.target},
                {"input", edge.input},
                {"partitioner", name_of(edge.partitioning)},
                {"tag", edge.side_output ? Json(edge.side_output->tag) : Json()},
                {"id", edge.id},
                {"sourceName", graph.nodes.at(edge.source).name},
                {"targetName", graph.nodes.at(edge.target).name},
                {"partitionerReason", why_partitioned(graph, edge)},
                {"chained", chain_verdict(graph, edge) == ChainVerdict::chained},
                {"chainingReason", why_chained_or_not(graph, edge)}};
  };
  return {{"nodes", list_of(std::views::values(graph.nodes), node_json)},
          {"edges", sorted_by(list_of(graph.edges, edge_json), {"source", "target", "input", "partitioner", "tag"})},
          {"settings", settings_json(graph)}};
}

Json ends_of(const JobGraph& job, const JobEdge& edge) {
  return {{"source", job.vertices[edge.source].id}, {"target", job.vertices[edge.target].id}};
}

Json job_json(const JobGraph& job) {
  const auto vertex_json = [](const JobVertex& vertex) {
    return Json{{"id", vertex.id}, {"nodes", vertex.nodes}, {"parallelism", vertex.parallelism}, {"name", vertex.name}};
  };
  const auto edge_json = [&](const JobEdge& edge) {
    Json json = ends_of(job, edge);
    json.update({{"partitioner", name_of(edge.partitioning)},
                 {"pattern", pattern_name(edge)},
                 {"exchange", exchange_name(job)}});
    return json;
  };
  return {{"vertices", list_of(job.vertices, vertex_json)},
          {"edges", sorted_by(list_of(job.edges, edge_json), {"source", "target", "partitioner"})},
          {"slotGroups", job.slot_groups}};
}

Json execution_json(const JobGraph& job, const ExecutionGraph& execution) {
  Json vertices = Json::array();
  for (const auto& [vertex, spread] : std::views::zip(job.vertices, execution.vertices)) {
    const auto groups_json = [&](int subtask) {
      return Json{spread.key_groups(subtask).begin, spread.key_groups(subtask).end - 1};
    };
    vertices.push_back(
        {{"id", vertex.id},
         {"maxParallelism", spread.max_parallelism},
         {"keyGroups", vertex.keyed ? list_of(std::views::iota(0, vertex.parallelism), groups_json) : Json()}});
  }
  Json pointwise = Json::array();
  for (const auto& [edge, wiring] : std::views::zip(job.edges, execution.edges)) {
    if (!wiring.pointwise) continue;
    pointwise.emplace_back(ends_of(job, edge))["reads"] = list_of(std::views::iota(0, wiring.targets), [&](int target) {
      return list_of(std::views::iota(wiring.reads(target).begin, wiring.reads(target).end), std::identity{});
    });
  }
  return {{"vertices", vertices},
          {"pointwise", sorted_by(pointwise, {"source", "target"})},
          {"regions", pipelined_regions(job, execution)}};
}

}  // namespace

std::string to_json(const StageGraph& graph) {
  return print({{"stages", list_of(graph.stages, stage_json)}, {"rdds", list_of(all_rdds(graph), rdd_json)}});
}

std::string to_json(const StreamPlan& plan) {
  return print({{"stream", stream_json(plan)},
                {"job", job_json(plan.job)},
                {"execution", execution_json(plan.job, plan.execution)}});
}

}  // namespace weir::plan
