#include "plan/explain/reasons.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/strings.h"

namespace weir::plan {

using detail::concat;

std::string_view partitioner_kind(const Rdd& rdd) {
  constexpr std::array names{"hash", "range", "custom"};
  return rdd.partitioner ? names[std::to_underlying(rdd.partitioner->kind)] : "none";
}

std::string spell_partitioner(const Rdd& rdd) {
  return concat(partitioner_kind(rdd), rdd.partitioner ? concat('(', rdd.partitions, ')') : "");
}

std::string_view name_of(Mode mode) {
  constexpr std::array names{"STREAMING", "BATCH", "AUTOMATIC"};
  return names[std::to_underlying(mode)];
}

std::string_view exchange_name(const JobGraph& job) { return job.blocking ? "BLOCKING" : "PIPELINED"; }
std::string_view pattern_name(const JobEdge& edge) { return edge.is_pointwise() ? "POINTWISE" : "ALL_TO_ALL"; }

std::string why_shuffled_or_not(const Rdd& rdd, const Dependency& dependency) {
  const Rdd& parent = *dependency.parent;
  switch (dependency.kind) {
    case Dependency::Kind::one_to_one:
      return "each partition is worked on by itself";
    case Dependency::Kind::range:
      return "its partitions are taken over as they are";
    case Dependency::Kind::co_partitioned:
      return concat("its keys are already placed by ", spell_partitioner(parent));
    case Dependency::Kind::coalesced:
      return "neighbouring partitions are put together";
    case Dependency::Kind::product:
      return "each of its partitions is paired with each of the other's";
    case Dependency::Kind::dealt:
      return concat("records are dealt out evenly among ", rdd.partitions, " partitions");
    case Dependency::Kind::shuffle:
      if (parent.partitioner == rdd.partitioner) return "a sort always is, as in Spark";
      return concat("keys must be placed by ", spell_partitioner(rdd), ", but ", parent.id, " has ",
                    !parent.partitioner                                   ? "no partitioner"
                    : spell_partitioner(parent) == spell_partitioner(rdd) ? "a different one"
                                                                          : spell_partitioner(parent));
  }
  std::unreachable();
}

std::string why_partitioned(const StreamGraph& graph, const StreamEdge& edge) {
  if (const Transformation* step = edge.requested_by)
    return concat(step->name, " at ", detail::spell_site(step->site), " asks for it");
  const int from = graph.nodes.at(edge.source).parallelism;
  const int to = graph.nodes.at(edge.target).parallelism;
  return from == to ? concat("both ends have parallelism ", to) : concat("parallelism goes from ", from, " to ", to);
}

std::string why_chained_or_not(const StreamGraph& graph, const StreamEdge& edge) {
  const StreamNode& source = graph.nodes.at(edge.source);
  const StreamNode& target = graph.nodes.at(edge.target);
  switch (chain_verdict(graph, edge)) {
    case ChainVerdict::chained:
      return concat("it is FORWARD, and the only edge into ", target.id);
    case ChainVerdict::chaining_off:
      return "chaining is off for the job";
    case ChainVerdict::not_forward:
      return "only a FORWARD edge can be";
    case ChainVerdict::several_inputs:
      return concat(target.id, " has ", target.in_edges.size(), " inputs");
    case ChainVerdict::other_slot_group:
      return concat("the slot sharing group goes from ", source.slot_sharing_group, " to ", target.slot_sharing_group);
    case ChainVerdict::source_refuses:
      return concat(source.id, " has disable_chaining");
    case ChainVerdict::target_refuses:
      return concat(target.id, target.transformation->chaining == Chaining::never ? " has disable_chaining"
                                                                                  : " has start_new_chain");
  }
  std::unreachable();
}

std::vector<const Rdd*> all_rdds(const StageGraph& graph) {
  std::vector<const Rdd*> rdds;
  for (const Stage& stage : graph.stages) rdds.append_range(stage.rdds);
  std::ranges::sort(rdds, {}, &Rdd::id);
  rdds.erase(std::ranges::unique(rdds).begin(), rdds.end());
  return rdds;
}

}  // namespace weir::plan
