#include <ranges>

#include "base/strings.h"
#include "plan/explain/formats.h"
#include "plan/explain/reasons.h"

namespace weir::plan {
namespace {

using detail::concat;
using detail::counted;

constexpr std::string_view opening = R"(digraph plan {
  rankdir=LR
  graph [fontname="sans-serif", style="rounded,filled", color="#c5ccd6", fillcolor="#f3f5f8"]
  node [fontname="sans-serif", shape=box, style="rounded,filled", fillcolor=white]
  edge [fontname="sans-serif", fontsize=10]
)";

/// A quoted label of several lines, in which a user's text stays text.
std::string label(std::initializer_list<std::string> lines) {
  const auto escape = [](const std::string& line) {
    std::string escaped;
    for (const char byte : detail::one_line(line)) {
      if (byte == '"' || byte == '\\') escaped += '\\';
      escaped += byte == '&' ? "&amp;" : concat(byte);
    }
    return escaped;
  };
  return concat("label=\"", detail::join(lines, "\\n", escape), '"');
}

std::string cluster(int id, const std::string& title, const std::string& nodes) {
  return concat("  subgraph cluster_", id, " {\n    ", label({title}), '\n', nodes, "  }\n");
}

std::string arrow(const std::string& from, const std::string& to, const std::string& text, bool exchange) {
  return concat("  ", from, " -> ", to, " [", label({text}), exchange ? R"(, color="#c2410c", penwidth=2)" : "", "]\n");
}

}  // namespace

std::string to_dot(const StageGraph& graph) {
  // An RDD may be in several stages, and is drawn in each.
  const auto box = [](int stage, const Rdd& rdd) { return concat("stage", stage, "_rdd", rdd.id); };
  std::string clusters;
  std::string arrows;
  for (const Stage& stage : graph.stages) {
    std::string boxes;
    for (const Rdd* rdd : stage.rdds) {
      boxes += concat("    ", box(stage.id, *rdd), " [",
                      label({concat(rdd->id, ' ', rdd->name), detail::spell_site(rdd->site)}), "]\n");
      for (int input = 0; const Dependency& dependency : rdd->dependencies) {
        const bool shuffle = dependency.is_shuffle();
        const int from = shuffle ? graph.stage_writing.at({rdd, input}) : stage.id;
        arrows +=
            arrow(box(from, *dependency.parent), box(stage.id, *rdd), shuffle ? spell_partitioner(*rdd) : "", shuffle);
        ++input;
      }
    }
    clusters += cluster(
        stage.id, concat("stage ", stage.id, ": ", stage.skipped ? "skipped" : counted(stage.tasks, "task")), boxes);
  }
  return concat(opening, clusters, arrows, "}\n");
}

std::string to_dot(const StreamPlan& plan) {
  std::string page(opening);
  for (const JobVertex& vertex : plan.job.vertices) {
    std::string boxes;
    for (const int id : vertex.nodes) {
      const StreamNode& node = plan.stream.nodes.at(id);
      boxes += concat("    node", id, " [",
                      label({concat(id, ' ', node.name), detail::spell_site(node.transformation->site)}), "]\n");
    }
    page += cluster(vertex.id, counted(vertex.parallelism, "subtask"), boxes);
  }
  for (const StreamEdge& edge : plan.stream.edges) {
    page += arrow(concat("node", edge.source), concat("node", edge.target), concat(name_of(edge.partitioning)),
                  chain_verdict(plan.stream, edge) != ChainVerdict::chained);
  }
  return page + "}\n";
}

}  // namespace weir::plan
