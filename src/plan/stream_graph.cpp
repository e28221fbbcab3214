#include "plan/stream_graph.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <set>
#include <utility>

#include "base/errors.h"
#include "plan/stream_checks.h"

namespace weir::plan {
namespace {

using detail::concat;
using detail::fail;
using detail::spell_site;
using Kind = Transformation::Kind;

class Generator {
 public:
  Generator(StreamGraph& graph, GeneratorObserver* observer) : graph_(graph), observer_(observer) {}

  void transform(const Transformation& root) {
    std::vector<std::pair<const Transformation*, std::size_t>> stack;  // with the number of inputs seen to
    const auto reach = [&](const Transformation& step, const Transformation* reader) {
      if (observer_) observer_->reached(step, reader, already_transformed_);
      if (!already_transformed_.contains(step.id)) stack.emplace_back(&step, 0);
    };
    reach(root, nullptr);
    while (!stack.empty()) {
      const Transformation& step = *stack.back().first;
      if (const std::size_t input = stack.back().second++; input < step.inputs.size()) {
        reach(*step.inputs[input], &step);
      } else {
        already_transformed_.emplace(step.id, step.is_virtual() ? nullptr : &add_node(step));
        if (observer_) observer_->translated(step, graph_, already_transformed_);
        stack.pop_back();
      }
    }
  }

 private:
  /// A way up from an operator through virtual steps.
  struct Path {
    const Transformation* at;
    const Transformation* partition = nullptr;
    const Transformation* side_output = nullptr;
  };

  StreamNode& add_node(const Transformation& step) {
    const StreamSettings::Execution& defaults = graph_.settings.execution;
    StreamNode& node = graph_.nodes[step.id];
    node.id = step.id;
    node.name = step.display_name();
    node.parallelism = step.parallelism.value_or(defaults.parallelism);
    node.max_parallelism = step.max_parallelism ? step.max_parallelism : defaults.max_parallelism;
    node.keyed = std::ranges::any_of(step.inputs, &Transformation::is_key_by);
    node.transformation = &step;
    for (int side = 1; const TransformationPtr& input : step.inputs) {
      add_edges(*input, node, step.kind == Kind::two_input ? side++ : 0);
    }
    node.slot_sharing_group = step.slot_sharing_group.value_or(inherited_group(node));
    node.bounded = step.bounded;
    for (const int edge : node.in_edges) {
      const StreamNode& input = graph_.nodes.at(graph_.edges[edge].source);
      node.bounded &= input.bounded;
      node.late = std::max(node.late, input.late);
    }
    if (step.late) node.late = step.late;
    return node;
  }

  /// Every path up to an operator is an edge. The partitioning nearest the reader wins.
  void add_edges(const Transformation& input, StreamNode& target, int side) {
    std::vector<Path> paths{{&input}};
    while (!paths.empty()) {
      Path path = paths.back();
      paths.pop_back();
      const Transformation& step = *path.at;
      if (!step.is_virtual()) {
        add_edge(graph_.nodes.at(step.id), target, side, path);
        continue;
      }
      if (step.kind == Kind::partition && !path.partition) path.partition = &step;
      if (step.kind == Kind::side_output) path.side_output = &step;
      for (const TransformationPtr& above : std::views::reverse(step.inputs)) {
        paths.push_back({above.get(), path.partition, path.side_output});
      }
    }
  }

  void add_edge(StreamNode& source, StreamNode& target, int side, const Path& path) {
    const bool same_width = source.parallelism == target.parallelism;
    const Partitioning by_default = same_width ? Partitioning::forward : Partitioning::rebalance;
    const Partitioning partitioning = path.partition ? path.partition->partitioning : by_default;
    if (partitioning == Partitioning::forward && !same_width) {
      fail("forward at ", spell_site(path.partition->site), " needs equal parallelism, but ", source.name, " has ",
           source.parallelism, " and ", target.name, " has ", target.parallelism, "; use rebalance or rescale");
    }
    if (graph_.edges.size() == edge_limit) fail("the job has more than ", edge_limit, " edges");

    std::string id =
        concat(source.name, '-', source.id, '_', target.name, '-', target.id, '_', side, '_', name_of(partitioning));
    id += concat('_', edges_with_id_[id]++);
    source.out_edges.push_back(static_cast<int>(graph_.edges.size()));
    target.in_edges.push_back(static_cast<int>(graph_.edges.size()));
    graph_.edges.push_back({std::move(id), source.id, target.id, side, partitioning, path.partition, path.side_output});
  }

  std::string inherited_group(const StreamNode& node) const {
    const auto group_of = [&](int edge) { return graph_.nodes.at(graph_.edges[edge].source).slot_sharing_group; };
    const bool agree = std::ranges::adjacent_find(node.in_edges, std::not_equal_to{}, group_of) == node.in_edges.end();
    return agree && !node.in_edges.empty() ? group_of(node.in_edges.front()) : "default";
  }

  StreamGraph& graph_;
  GeneratorObserver* observer_;
  AlreadyTransformed already_transformed_;
  std::map<std::string, int> edges_with_id_;
};

Mode resolve_mode(const StreamGraph& graph) {
  const Mode asked = graph.settings.mode;
  for (const StreamNode& node : std::views::values(graph.nodes)) {
    if (node.transformation->bounded) continue;
    if (asked != Mode::batch) return Mode::streaming;
    fail(node.name, " at ", spell_site(node.transformation->site), " never ends, so the job cannot run in batch mode");
  }
  const auto is_seeded = [](const StreamNode& node) { return node.transformation->needs.seed; };
  const bool has_state =
      graph.settings.savepoint_restore.path || std::ranges::any_of(std::views::values(graph.nodes), is_seeded);
  if (asked == Mode::batch && has_state) fail("a job in batch mode cannot start from a savepoint or a seed");
  if (asked == Mode::automatic) return has_state || graph.settings.checkpoint.directory ? Mode::streaming : Mode::batch;
  return asked;
}

void find_single_readers(StreamGraph& graph) {
  std::set<int> before_event_time;
  for (StreamNode& node : std::views::reverse(std::views::values(graph.nodes))) {
    if (node.late || graph.mode == Mode::batch) continue;
    for (const int index : node.out_edges) {
      const StreamEdge& edge = graph.edges[index];
      const StreamNode& reader = graph.nodes.at(edge.target);
      if (!reader.transformation->late && !before_event_time.contains(reader.id)) continue;
      before_event_time.insert(node.id);
      node.one_reader |= reader.one_reader || edge.partitioning != Partitioning::forward;
    }
  }
}

void find_side_inputs(StreamGraph& graph) {
  // A node's edges come after those of its inputs.
  for (const StreamEdge& edge : std::views::reverse(graph.edges)) {
    const StreamNode& reader = graph.nodes.at(edge.target);
    graph.nodes.at(edge.source).feeds_side_input |=
        reader.feeds_side_input || (edge.input == 2 && reader.transformation->needs.second_first);
  }
}

void assign_state_ids(StreamGraph& graph) {
  std::map<std::string, StreamNode*> owners;
  for (StreamNode& node : std::views::values(graph.nodes)) {
    const Transformation& step = *node.transformation;
    if (!step.uid) continue;
    const auto [owner, is_first] = owners.emplace(node.state_id = *step.uid, &node);
    if (is_first) continue;
    fail("the operators at ", spell_site(owner->second->transformation->site), " and ", spell_site(step.site),
         " have the same uid, ", *step.uid);
  }
  for (StreamNode& node : std::views::values(graph.nodes)) {
    const Transformation& step = *node.transformation;
    if (!step.needs.state || step.uid || !step.given_name) continue;
    const auto [owner, is_first] = owners.emplace(*step.given_name, &node);
    if (!owner->second->transformation->uid) owner->second->state_id = is_first ? *step.given_name : "";
  }
  std::map<std::string, int> count_of_kind;
  for (StreamNode& node : std::views::values(graph.nodes)) {
    const Transformation& step = *node.transformation;
    if (!step.needs.state || step.uid || step.given_name) continue;
    // An operator may have been given the id that it had without a name.
    do node.state_id = concat(node.name, " #", ++count_of_kind[node.name]);
    while (owners.contains(node.state_id));
  }
}

}  // namespace

StreamGraph generate_stream_graph(std::span<const TransformationPtr> recorded, StreamSettings settings,
                                  GeneratorObserver* observer) {
  if (recorded.empty()) fail("there is no job to run: add a sink, such as print(), to a Stream before execute()");
  StreamGraph graph{std::move(settings)};
  Generator generator(graph, observer);
  for (const TransformationPtr& step : recorded) generator.transform(*step);
  graph.mode = resolve_mode(graph);
  assign_state_ids(graph);
  find_single_readers(graph);
  find_side_inputs(graph);
  check_needs(graph);
  return graph;
}

std::string_view name_of(Partitioning partitioning) {
  constexpr std::array names{"FORWARD", "REBALANCE", "RESCALE", "SHUFFLE", "BROADCAST", "GLOBAL", "HASH"};
  return names[std::to_underlying(partitioning)];
}

}  // namespace weir::plan
