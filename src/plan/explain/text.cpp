#include <ranges>

#include "base/strings.h"
#include "plan/explain/drawing.h"
#include "plan/explain/formats.h"
#include "plan/explain/reasons.h"

namespace weir::plan {
namespace {

using detail::concat;
using detail::counted;
using detail::join;
using detail::spell_site;

std::string draw_lineage(const std::vector<const Rdd*>& rdds) {
  Drawing drawing;
  for (const Rdd* rdd : rdds) {
    Drawing::Row row{rdd->id,
                     {concat(rdd->id), rdd->name, counted(rdd->partitions, "partition"),
                      rdd->partitioner ? spell_partitioner(*rdd) : "", spell_site(rdd->site)},
                     {}};
    for (const Dependency& input : rdd->dependencies) {
      const std::string_view kind = input.is_shuffle() ? "shuffled" : "not shuffled";
      const std::string note = concat("from ", input.parent->id, ", ", kind, ": ", why_shuffled_or_not(*rdd, input));
      row.inputs.push_back({input.parent->id, input.is_shuffle(), {note}});
    }
    drawing.add(std::move(row));
  }
  return drawing.draw();
}

std::string draw_stages(const StageGraph& graph) {
  Drawing drawing;
  for (const Stage& stage : graph.stages) {
    const std::string rdds = join(stage.rdds, ", ", [](const Rdd* rdd) { return rdd->id; });
    const std::string output = stage.feeds ? concat("shuffles to ", stage.feeds->reader->id) : "gives the result";
    Drawing::Row row{
        stage.id,
        {concat("stage ", stage.id), concat('{', rdds, '}'), stage.skipped ? "skipped" : counted(stage.tasks, "task"),
         output, stage.parents.empty() ? "" : concat("parents: ", join(stage.parents, ", "))},
        {}};
    for (const int parent : stage.parents) row.inputs.push_back({parent, true, {}});
    drawing.add(std::move(row));
  }
  return drawing.draw();
}

std::string draw_stream_graph(const StreamGraph& graph) {
  Drawing drawing;
  for (const StreamNode& node : std::views::values(graph.nodes)) {
    const std::string group = node.slot_sharing_group == "default" ? "" : "group " + node.slot_sharing_group;
    Drawing::Row row{node.id,
                     {concat(node.id), node.name, concat("parallelism ", node.parallelism), group,
                      spell_site(node.transformation->site)},
                     {}};
    for (const int index : node.in_edges) {
      const StreamEdge& edge = graph.edges[index];
      const bool chained = chain_verdict(graph, edge) == ChainVerdict::chained;
      row.inputs.push_back({edge.source,
                            !chained,
                            {concat("from ", edge.source,
                                    edge.side_output ? ", side output " + detail::one_line(edge.side_output->tag) : "",
                                    ", ", name_of(edge.partitioning), ": ", why_partitioned(graph, edge)),
                             concat(chained ? "  chained: " : "  not chained: ", why_chained_or_not(graph, edge))}});
    }
    drawing.add(std::move(row));
  }
  return drawing.draw();
}

std::string draw_job_graph(const JobGraph& job) {
  Drawing drawing;
  for (const JobVertex& vertex : job.vertices) {
    Drawing::Row row{vertex.id, {concat(vertex.id), vertex.name, concat("nodes {", join(vertex.nodes, ", "), '}')}, {}};
    for (const int index : vertex.in_edges) {
      const JobEdge& edge = job.edges[index];
      const int source = job.vertices[edge.source].id;
      row.inputs.push_back({source,
                            true,
                            {concat("from ", source, ": ", name_of(edge.partitioning), ", ", pattern_name(edge), ", ",
                                    exchange_name(job))}});
    }
    drawing.add(std::move(row));
  }
  return drawing.draw();
}

std::string list_subtasks(const StreamPlan& plan) {
  std::vector<std::vector<std::string>> table;
  for (const auto& [vertex, execution] : std::views::zip(plan.job.vertices, plan.execution.vertices)) {
    const std::string groups = join(std::views::iota(0, vertex.parallelism), ", ", [&](int subtask) {
      const Span span = execution.key_groups(subtask);
      return concat(span.begin, '-', span.end - 1);
    });
    table.push_back({concat(vertex.id), vertex.name, counted(vertex.parallelism, "subtask"),
                     vertex.keyed ? "key groups " + groups : ""});
  }
  return concat("  ", join(align(table), "\n  "), '\n');
}

}  // namespace

std::string to_text(const StageGraph& graph) {
  const std::vector<const Rdd*> rdds = all_rdds(graph);
  return concat("Lineage: ", counted(rdds.size(), "RDD"), "   (│ narrow, ║ shuffle)\n\n", draw_lineage(rdds),  //
                "\nStages: ", graph.stages.size(), "\n\n", draw_stages(graph));
}

std::string to_text(const StreamPlan& plan) {
  const std::size_t regions = pipelined_regions(plan.job, plan.execution).size();
  return concat(detail::one_line(plan.stream.settings.job_name), ", in ", name_of(plan.stream.mode), " mode\n",  //
                "\nStreamGraph: ", counted(plan.stream.nodes.size(), "node"), "   (│ chained, ║ exchange)\n\n",
                draw_stream_graph(plan.stream),  //
                "\nJobGraph: ", counted(plan.job.vertices.size(), "chain"), "\n\n", draw_job_graph(plan.job),
                "\nExecutionGraph: ", counted(plan.execution.subtasks, "subtask"), " in ",
                counted(regions, "pipelined region"), "\n\n", list_subtasks(plan));
}

}  // namespace weir::plan
