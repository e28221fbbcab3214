#include "plan/job_graph.h"

#include <map>
#include <ranges>

#include "base/strings.h"

namespace weir::plan {
namespace {

void add_edge(JobGraph& job, JobEdge edge) {
  const auto index = static_cast<int>(job.edges.size());
  job.vertices[edge.source].out_edges.push_back(index);
  job.vertices[edge.target].in_edges.push_back(index);
  job.edges.push_back(edge);
}

/// The first few operators stand for a long chain.
void extend_name(JobVertex& vertex, const std::string& name) {
  constexpr std::size_t most_names = 8;
  if (vertex.nodes.size() <= most_names) vertex.name += " -> " + name;
  if (vertex.nodes.size() == most_names + 1) vertex.name += " -> ...";
}

/// Stages of a batch job do not run together, so there the default group shares nothing.
std::vector<std::vector<int>> slot_groups(const StreamGraph& graph, const JobGraph& job) {
  std::vector<std::vector<int>> groups;
  std::map<std::string, std::size_t> index_of;
  for (const JobVertex& vertex : job.vertices) {
    const std::string& name = graph.nodes.at(vertex.id).slot_sharing_group;
    const bool alone = job.blocking && name == "default";
    const std::size_t index = alone ? groups.size() : index_of.try_emplace(name, groups.size()).first->second;
    if (index == groups.size()) groups.emplace_back();
    groups[index].push_back(vertex.id);
  }
  return groups;
}

}  // namespace

ChainVerdict chain_verdict(const StreamGraph& graph, const StreamEdge& edge) {
  const StreamNode& source = graph.nodes.at(edge.source);
  const StreamNode& target = graph.nodes.at(edge.target);
  if (edge.partitioning != Partitioning::forward) return ChainVerdict::not_forward;
  if (!graph.settings.execution.chaining) return ChainVerdict::chaining_off;
  if (target.in_edges.size() > 1) return ChainVerdict::several_inputs;
  if (source.slot_sharing_group != target.slot_sharing_group) return ChainVerdict::other_slot_group;
  if (source.transformation->chaining == Chaining::never) return ChainVerdict::source_refuses;
  if (target.transformation->chaining != Chaining::allowed) return ChainVerdict::target_refuses;
  return ChainVerdict::chained;
}

JobGraph make_job_graph(const StreamGraph& graph) {
  JobGraph job;
  job.blocking = graph.mode == Mode::batch;
  std::map<int, int> vertex_of;
  for (const StreamNode& node : std::views::values(graph.nodes)) {
    const StreamEdge* first = node.in_edges.empty() ? nullptr : &graph.edges[node.in_edges.front()];
    if (first && chain_verdict(graph, *first) == ChainVerdict::chained) {
      JobVertex& vertex = job.vertices[vertex_of[node.id] = vertex_of.at(first->source)];
      vertex.nodes.push_back(node.id);
      extend_name(vertex, node.name);
      continue;
    }
    const int head = vertex_of[node.id] = static_cast<int>(job.vertices.size());
    job.vertices.push_back({node.id, node.name, {node.id}, node.parallelism, node.max_parallelism, node.keyed});
    for (const int index : node.in_edges) {
      const StreamEdge& edge = graph.edges[index];
      add_edge(job, {vertex_of.at(edge.source), head, edge.partitioning, index});
    }
  }
  job.slot_groups = slot_groups(graph, job);
  return job;
}

JobGraph make_job_graph(const StageGraph& graph) {
  JobGraph job;
  for (const Stage& stage : graph.stages) {
    JobVertex vertex{stage.id, detail::concat("stage ", stage.id), {}, stage.last->partitions, stage.last->partitions};
    for (const Rdd* rdd : stage.rdds) vertex.nodes.push_back(rdd->id);
    job.vertices.push_back(std::move(vertex));
    job.slot_groups.push_back({stage.id});
    for (const int parent : stage.parents) add_edge(job, {parent, stage.id, Partitioning::hash, parent});
  }
  return job;
}

}  // namespace weir::plan
