#include "runtime/stream_job.h"

#include <map>
#include <ranges>

#include "runtime/chain.h"
#include "runtime/exchange_writer.h"

namespace weir::detail {
namespace {

using plan::StreamEdge;
using plan::StreamNode;

const Logic& logic_of(const StreamNode& node) { return *node.transformation->logic; }

/// Ports count from 0, and the sides of a two-input operator from 1.
int port_of(const StreamEdge& edge) { return edge.input == 2; }

class StreamJob final : public Job {
 public:
  explicit StreamJob(plan::StreamPlan plan) : plan_(std::move(plan)) {
    for (const StreamNode& node : std::views::values(plan_.stream.nodes)) {
      const Logic& logic = logic_of(node);
      if (!logic.make) result_type_ = logic.type;
      if (logic.committer) committers_.push_back(logic.committer.get());
    }
  }

  const plan::JobGraph& graph() const override { return plan_.job; }
  const plan::ExecutionGraph& execution() const override { return plan_.execution; }
  std::vector<Committer*> committers() const override { return committers_; }

  const RecordType& type_of(int exchange) const override {
    return *(exchange == result_exchange ? result_type_ : logic_of(node(plan_.stream.edges[exchange].source)).type);
  }

  std::unique_ptr<Task> open(int index, TaskContext& context) const override {
    const plan::JobVertex& vertex = plan_.job.vertices[index];
    auto chain = std::make_unique<Chain>(context, "subtask");
    std::map<int, int> number_of;
    for (const int id : vertex.nodes) {
      const StreamNode& added = node(id);
      const Logic& logic = logic_of(added);
      const OperatorFactory make = logic.make ? logic.make : exchange_writer(result_route(logic.type));
      const int number = number_of[id] =
          chain->add({added.name, added.transformation->site, added.state_id}, make, context.info);
      for (const int in_edge : added.in_edges) {
        const StreamEdge& edge = plan_.stream.edges[in_edge];
        const int from = id == vertex.id
                             ? chain->add_input({added.name, added.transformation->site}, {in_edge, context.info.index})
                             : number_of.at(edge.source);
        chain->connect(from, number, port_of(edge), &type_of(in_edge));
      }
    }
    for (const int out_edge : vertex.out_edges) {
      const int exchange = plan_.job.edges[out_edge].exchange;
      const int writer = add_writer(*chain, out_edge, context.info);
      chain->connect(number_of.at(plan_.stream.edges[exchange].source), writer, 0, &type_of(exchange));
    }
    chain->seal();
    return chain;
  }

 private:
  const StreamNode& node(int id) const { return plan_.stream.nodes.at(id); }

  int add_writer(Chain& chain, int job_edge, const TaskInfo& info) const {
    const plan::JobEdge& edge = plan_.job.edges[job_edge];
    const StreamEdge& stream_edge = plan_.stream.edges[edge.exchange];
    const plan::Transformation* step = stream_edge.requested_by;
    const Route route{edge.exchange,
                      edge.partitioning,
                      plan_.execution.edges[job_edge].writes(info.index),
                      &type_of(edge.exchange),
                      step ? step->logic.get() : nullptr,
                      plan_.execution.vertices[edge.target].max_parallelism,
                      nullptr,
                      1,
                      plan_.job.blocking};
    const StreamNode& source = node(stream_edge.source);
    const Label label = step ? Label{step->name, step->site} : Label{source.name, source.transformation->site};
    return chain.add(label, exchange_writer(route), info);
  }

  plan::StreamPlan plan_;
  const RecordType* result_type_ = nullptr;
  std::vector<Committer*> committers_;
};

}  // namespace

std::unique_ptr<Job> make_stream_job(plan::StreamPlan plan) { return std::make_unique<StreamJob>(std::move(plan)); }

}  // namespace weir::detail
