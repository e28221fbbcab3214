#include "runtime/stream_job.h"

#include <ranges>

#include <algorithm>
#include "base/strings.h"
#include "runtime/chain.h"
#include "runtime/exchange_writer.h"
#include "runtime/metrics.h"
#include "runtime/sort/key_by_key.h"
#include "weir/detail/operators/compose.h"
#include "weir/detail/runtime/source.h"

namespace weir::detail {
namespace {

using plan::StreamEdge;
using plan::StreamNode;

/// Ports count from 0, and the sides of a two-input operator from 1.
int port_of(const StreamEdge& edge) { return edge.input == 2; }

}  // namespace

class StreamJob::TaskBuilder {
 public:
  TaskBuilder(const StreamJob& job, TaskContext& context)
      : job_(job), graph_(job.plan_.stream), context_(context), chain_(std::make_unique<Chain>(context, "subtask")) {}

  std::unique_ptr<Task> build(const plan::JobVertex& vertex) {
    for (const int id : vertex.nodes) add_node(graph_.nodes.at(id), id == vertex.id);
    for (const int edge : vertex.out_edges) connect(job_.plan_.job.edges[edge].exchange, add_writer(edge));
    chain_->seal();
    return std::move(chain_);
  }

 private:
  struct Added {
    /// The operator that emits the node's records, and those for its side outputs.
    int last;
    std::map<std::string_view, int> sides{};
    Source* source = nullptr;
  };

  void add_node(const StreamNode& node, bool is_head) {
    const Logic& logic = job_.logic_of(node);
    Meter& meter = job_.meters_.at(node.id)[context_.info.index];
    // An earlier try of this task may have counted.
    for (Meter::Counter* counter : {&meter.records_in, &meter.records_out, &meter.late, &meter.failed, &meter.future})
      counter->reset();

    // Others may wait for all its records, so it must not wait for them.
    if (node.feeds_side_input || logic.replay == Logic::Replay::only_after_end) context_.pace = nullptr;
    Placement placement{context_,        context_.info,        &meter, node.late.value_or(Late::drop),
                        node.one_reader, node.feeds_side_input};
    placement.journal = context_.output.journal(node.id);
    if (!is_head) placement.source = added_.at(graph_.edges[node.in_edges.front()].source).source;
    const std::source_location site = node.transformation->site;
    const Label label{node.name, site, {}, &meter, logic.then.empty() ? &meter : nullptr};
    int last = chain_->add(label, factory_of(node), placement);
    if (node.in_edges.empty()) placement.source = dynamic_cast<Source*>(&chain_->operator_of(last));

    for (const int index : node.in_edges) {
      const StreamEdge& edge = graph_.edges[index];
      if (is_head) {
        const int input = chain_->add_input({node.name, site}, {index, context_.info.index});
        chain_->connect(input, last, port_of(edge), &job_.type_of(index), is_timed(edge));
      } else {
        connect(index, last);
      }
    }
    for (const OperatorFactory& make : logic.then) {
      const Label next_label{
          .name = node.name, .site = site, .meters_out = &make == &logic.then.back() ? &meter : nullptr};
      const int next = chain_->add(next_label, make, placement);
      chain_->connect(std::exchange(last, next), next, 0, nullptr, true);
    }
    added_[node.id] = {last, {}, logic.delays_records ? nullptr : placement.source};
  }

  OperatorFactory factory_of(const StreamNode& node) const {
    const Logic& logic = job_.logic_of(node);
    OperatorFactory make = logic.make ? logic.make : exchange_writer(result_route(logic.type));
    std::array<KeyedInput, 2> inputs;
    bool reads_broadcast = false;
    for (const int index : node.in_edges) {
      const StreamEdge& edge = graph_.edges[index];
      const bool by_key = edge.partitioning == plan::Partitioning::hash;
      inputs[port_of(edge)] = {&job_.type_of(index), by_key ? edge.requested_by->logic.get() : nullptr};
      reads_broadcast |= edge.input == 2 && edge.partitioning == plan::Partitioning::broadcast;
    }
    if (context_.batch && logic.keyed_state) return key_by_key(std::move(make), inputs);
    const bool waits = node.transformation->needs.second_first || (context_.batch && reads_broadcast);
    return waits ? second_first(std::move(make), inputs[0].type) : make;
  }

  bool is_timed(const StreamEdge& edge) const { return graph_.nodes.at(edge.source).late.has_value(); }

  /// Joins the source of an edge, which is in this chain, to an operator.
  void connect(int index, int reader) {
    const StreamEdge& edge = graph_.edges[index];
    const RecordType* type = &job_.type_of(index);
    Added& source = added_.at(edge.source);
    int from = source.last;
    if (edge.side_output) {
      const auto [side, is_new] = source.sides.try_emplace(edge.side_output->tag);
      if (is_new) side->second = chain_->add_side(from, side->first, type);
      from = side->second;
    }
    chain_->connect(from, reader, 0, type, is_timed(edge));
  }

  int add_writer(int job_edge) {
    const plan::StreamPlan& plan = job_.plan_;
    const plan::JobEdge& edge = plan.job.edges[job_edge];
    const StreamEdge& stream_edge = graph_.edges[edge.exchange];
    const plan::Transformation* step = stream_edge.requested_by;
    const Route route{edge.exchange,
                      edge.partitioning,
                      plan.execution.edges[job_edge].writes(context_.info.index),
                      &job_.type_of(edge.exchange),
                      step ? step->logic.get() : nullptr,
                      plan.execution.vertices[edge.target].max_parallelism};
    const StreamNode& source = graph_.nodes.at(stream_edge.source);
    const Label label = step ? Label{step->name, step->site} : Label{source.name, source.transformation->site};
    return chain_->add(label, exchange_writer(route), context_.info);
  }

  const StreamJob& job_;
  const plan::StreamGraph& graph_;
  TaskContext& context_;
  std::unique_ptr<Chain> chain_;
  std::map<int, Added> added_;
};

StreamJob::StreamJob(std::vector<plan::TransformationPtr> recorded, const plan::StreamSettings& settings)
    : recorded_(std::move(recorded)), plan_(recorded_, settings) {
  for (const StreamNode& node : std::views::values(plan_.stream.nodes)) {
    const Logic& logic = logic_of(node);
    if (!logic.make) result_type_ = logic.type;
    if (logic.committer) committers_.push_back(logic.committer.get());
    meters_.try_emplace(node.id, node.parallelism);
  }
}

const Logic& StreamJob::logic_of(const StreamNode& node) const {
  const Logic& logic = *node.transformation->logic;
  return logic.when_streaming && plan_.stream.mode == Mode::streaming ? *logic.when_streaming : logic;
}

bool StreamJob::is_endless() const {
  return !std::ranges::all_of(std::views::values(plan_.stream.nodes), &StreamNode::bounded);
}

bool StreamJob::can_replay(int vertex) const {
  return logic_of(plan_.stream.nodes.at(plan_.job.vertices[vertex].id)).replay != Logic::Replay::never;
}

bool StreamJob::must_end_first(int vertex) const {
  const StreamNode& head = plan_.stream.nodes.at(plan_.job.vertices[vertex].id);
  return head.feeds_side_input || logic_of(head).replay == Logic::Replay::only_after_end;
}

std::vector<StatefulOperator> StreamJob::stateful_operators() const {
  std::vector<StatefulOperator> operators;
  for (std::size_t vertex = 0; vertex < plan_.job.vertices.size(); ++vertex) {
    for (const int id : plan_.job.vertices[vertex].nodes) {
      const StreamNode& node = plan_.stream.nodes.at(id);
      const plan::Transformation& step = *node.transformation;
      if (logic_of(node).states.empty()) continue;
      operators.push_back({id, node.state_id, step.uid || step.given_name ? "" : node.name,
                           concat(node.name, " at ", spell_site(step.site)), node.parallelism,
                           plan_.execution.vertices[vertex].max_parallelism, &logic_of(node)});
    }
  }
  std::ranges::sort(operators, {}, &StatefulOperator::node);
  return operators;
}

const RecordType& StreamJob::type_of(int exchange) const {
  if (exchange == result_exchange) return *result_type_;
  const StreamEdge& edge = plan_.stream.edges[exchange];
  return *(edge.side_output ? *edge.side_output->logic : logic_of(plan_.stream.nodes.at(edge.source))).type;
}

std::unique_ptr<Task> StreamJob::open(int vertex, TaskContext& context) const {
  return TaskBuilder(*this, context).build(plan_.job.vertices[vertex]);
}

JobMetrics StreamJob::metrics() const {
  JobMetrics metrics{.checkpoints = control_.metrics()};
  for (const auto& [id, meters] : meters_) {
    OperatorMetrics& added = metrics.operators.emplace_back(read_meters(meters));
    added.id = id;
    added.name = plan_.stream.nodes.at(id).name;
  }
  return metrics;
}

}  // namespace weir::detail
