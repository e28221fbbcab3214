#include "runtime/stage_job.h"

#include <algorithm>
#include <atomic>
#include <ranges>
#include <set>

#include "runtime/chain.h"
#include "runtime/exchange_writer.h"
#include "runtime/storage/cache_operators.h"
#include "runtime/union_index.h"

namespace weir::detail {
namespace {

using plan::Dependency;
using plan::Rdd;

/// An operator's port, which more operators may be put in front of. Node -1 is the end of the task.
struct Socket {
  int node;
  int port = 0;
};

/// Builds one task, from its output back to its sources and shuffle inputs.
class TaskBuilder {
 public:
  TaskBuilder(const plan::StageGraph& stages, const UnionIndex& unions, long action_step, TaskContext& context)
      : stages_(stages),
        unions_(unions),
        action_step_(action_step),
        context_(context),
        chain_(std::make_unique<Chain>(context, "partition")) {}

  std::unique_ptr<Task> build(const plan::Stage& stage, const Action& action) {
    const Socket output = stage.feeds ? add_shuffle_writer(stage) : add_action(action);
    for (needs_ = {{stage.last, context_.info.index, output}}; !needs_.empty();) {
      const Need need = needs_.back();
      needs_.pop_back();
      if (need.input) {
        const int stage_id = stages_.stage_writing.at({need.rdd, *need.input});
        const int head = chain_->add_input({need.rdd->name, need.rdd->site}, {stage_id, need.partition});
        chain_->connect(head, need.socket.node, need.socket.port);
      } else {
        add_partition(*need.rdd, need.partition, need.socket);
      }
    }
    chain_->seal();
    return std::move(chain_);
  }

 private:
  /// A partition that must flow into a socket; or, with `input`, a target of one of the RDD's shuffles.
  struct Need {
    const Rdd* rdd;
    int partition;
    Socket socket;
    std::optional<int> input{};
  };

  /// `role` tells an RDD's own operator (0) from those before each of its shuffles.
  Label label_of(const Rdd& rdd, int role, int partition, int section, int sections) const {
    const TallyKey key{3L * rdd.id + role + 1, partition, context_.slice * sections + section,
                       context_.slices * sections};
    return {rdd.name, rdd.site, key};
  }

  Socket prepend(const Label& label, const OperatorFactory& make, const TaskInfo& info, Socket socket) {
    const int node = chain_->add(label, make, info);
    if (socket.node >= 0) chain_->connect(node, socket.node, socket.port);
    return {node};
  }

  Socket prepend(const Label& label, const Logic& logic, const TaskInfo& info, Socket socket) {
    for (const OperatorFactory& make : std::views::reverse(logic.then)) socket = prepend(label, make, info, socket);
    return logic.make ? prepend(label, logic.make, info, socket) : socket;
  }

  Socket add_action(const Action& action) {
    const Label label{action.name, action.site, {action_step_, context_.info.index, context_.slice, context_.slices}};
    const Logic& logic = action.logic;
    const Socket writer{logic.type ? chain_->add(label, exchange_writer(result_route(logic.type)), context_.info) : -1};
    return prepend(label, logic, context_.info, writer);
  }

  Socket add_shuffle_writer(const plan::Stage& stage) {
    const Rdd& reader = *stage.feeds->reader;
    const Dependency& shuffle = stage.feeds->dependency();
    const Logic& logic = *shuffle.logic;
    const int targets = reader.partitions * reader.sections;
    const auto partitioning =
        shuffle.kind == Dependency::Kind::dealt ? plan::Partitioning::rebalance : plan::Partitioning::hash;
    const Router* router = logic.sections ? logic.sections.get() : reader.partitioner->router.get();
    const Route route{stage.id, partitioning, {0, targets}, logic.type,
                      &logic,   targets,      router,       logic.sections ? 1 : reader.sections};
    const Label label = label_of(reader, 1 + stage.feeds->input, context_.info.index, 0, 1);
    const Socket writer{chain_->add({reader.name, reader.site}, exchange_writer(route), context_.info)};
    return prepend(label, logic, context_.info, writer);
  }

  /// Needs are taken from the back, so they are added last first.
  void add_partition(const Rdd& rdd, int partition, Socket socket) {
    const TaskInfo info{partition, rdd.partitions, context_.info.stop};
    // A slice has only a part of its partition, which is neither what the cache holds nor fit to be put there.
    if (const RecordType* type = context_.slices == 1 ? rdd.cache->cached_type() : nullptr) {
      const std::optional<StoredPartition> stored = rdd.cache->find(partition);
      socket =
          prepend({rdd.name, rdd.site}, stored ? cache_reader(*stored) : cache_writer(rdd.cache, type), info, socket);
      if (stored) return;
    }
    if (UnionIndex::covers(rdd)) {
      const auto [input, input_partition] = unions_.resolve(rdd, partition);
      needs_.push_back({input, input_partition, socket});
      return;
    }
    for (int section = rdd.sections; section-- > 0;) {
      Socket own = socket;
      if (rdd.logic) own = prepend(label_of(rdd, 0, partition, section, rdd.sections), *rdd.logic, info, own);
      for (auto input = static_cast<int>(rdd.dependencies.size()); input-- > 0;) {
        if (rdd.logic) own.port = input;
        add_dependency(rdd, input, partition, section, own);
      }
    }
  }

  void add_dependency(const Rdd& rdd, int input, int partition, int section, Socket socket) {
    if (rdd.dependencies[input].is_shuffle())
      return needs_.push_back({&rdd, partition * rdd.sections + section, socket, input});
    for (auto [first, next] = rdd.parent_partitions(input, partition); next-- > first;) {
      needs_.push_back({rdd.dependencies[input].parent.get(), next, socket});
    }
  }

  const plan::StageGraph& stages_;
  const UnionIndex& unions_;
  long action_step_;
  TaskContext& context_;
  std::unique_ptr<Chain> chain_;
  std::vector<Need> needs_;
};

/// An action's slices run again together, so what they add to accumulators needs a key too. RDDs have the positive
/// ones.
long next_action_step() {
  static std::atomic<long> last = 0;
  return --last;
}

/// The stages whose output no later job can reach, except through another shuffle, which it will find stored. A loop
/// would otherwise keep that of every round.
std::set<int> superseded_shuffles(const plan::StageGraph& graph) {
  std::set<int> superseded;
  std::vector<const Rdd*> unshared;
  const auto follow = [&](const Dependency& dependency) {
    if (dependency.parent.use_count() == 1) unshared.push_back(dependency.parent.get());
  };
  for (const plan::Stage& stage : graph.stages) {
    if (stage.feeds) follow(stage.feeds->dependency());
  }
  while (!unshared.empty()) {
    const Rdd* rdd = unshared.back();
    unshared.pop_back();
    for (int input = 0; const Dependency& dependency : rdd->dependencies) {
      if (dependency.is_shuffle()) {
        superseded.insert(graph.stage_writing.at({rdd, input}));
      } else {
        follow(dependency);
      }
      ++input;
    }
  }
  return superseded;
}

class StageJob final : public Job {
 public:
  StageJob(const plan::StageGraph& stages, Action action)
      : stages_(stages),
        graph_(plan::make_job_graph(stages)),
        execution_(plan::make_execution_graph(graph_)),
        unions_(stages),
        superseded_(superseded_shuffles(stages)),
        action_(std::move(action)) {}

  const plan::JobGraph& graph() const override { return graph_; }
  const plan::ExecutionGraph& execution() const override { return execution_; }

  const RecordType& type_of(int exchange) const override {
    return *(exchange == result_exchange ? action_.logic.type : shuffle_of(exchange).logic->type);
  }

  std::vector<Committer*> committers() const override {
    return action_.logic.committer ? std::vector{action_.logic.committer.get()} : std::vector<Committer*>{};
  }

  std::unique_ptr<Task> open(int vertex, TaskContext& context) const override {
    return TaskBuilder(stages_, unions_, action_step_, context).build(stages_.stages[vertex], action_);
  }

  plan::Span wanted(int vertex) const override {
    return stages_.stages[vertex].feeds ? Job::wanted(vertex) : action_.partitions;
  }

  std::shared_ptr<PartitionStore> kept(int exchange) const override {
    const std::shared_ptr<PartitionStore>& store = shuffle_of(exchange).output;
    return superseded_.contains(exchange) && !store->find(0) ? nullptr : store;
  }

  /// A stage can be sliced if it is a join of shuffles, followed only by steps that treat each record by itself.
  Divisible divisible(int vertex) const override {
    const plan::Stage& stage = stages_.stages[vertex];
    // Slicing changes the order of the records, which a shuffle passes on unless it combines them.
    if (stage.feeds ? !stage.feeds->dependency().logic->make : !action_.logic.divisible[0]) return {};
    const Rdd* rdd = stage.last;
    for (; !rdd->cache->cached_type(); rdd = rdd->dependencies[0].parent.get()) {
      const std::vector<Dependency>& inputs = rdd->dependencies;
      if (inputs.size() == 2 && std::ranges::all_of(inputs, &Dependency::is_shuffle)) return divisible_sides(*rdd);
      if (inputs.size() != 1 || inputs[0].kind != Dependency::Kind::one_to_one ||
          (rdd->logic && !rdd->logic->divisible[0]))
        break;
    }
    return {};
  }

 private:
  const Dependency& shuffle_of(int exchange) const { return stages_.stages[exchange].feeds->dependency(); }

  Divisible divisible_sides(const Rdd& join) const {
    Divisible sides{{}, join.sections};
    for (const int input : {0, 1}) {
      if (join.logic->divisible[input]) sides.exchanges.push_back(stages_.stage_writing.at({&join, input}));
    }
    return sides;
  }

  const plan::StageGraph& stages_;
  plan::JobGraph graph_;
  plan::ExecutionGraph execution_;
  UnionIndex unions_;
  std::set<int> superseded_;
  Action action_;
  long action_step_ = next_action_step();
};

}  // namespace

plan::StageGraph plan_stages(const Rdd& result, plan::Span partitions) {
  plan::StageGraph graph = plan::cut_stages(result);
  graph.stages.back().tasks = partitions.size();
  std::vector<bool> needed(graph.stages.size());
  needed.back() = true;
  for (plan::Stage& stage : std::views::reverse(graph.stages)) {
    const auto is_stored = [&](int partition) { return stage.feeds->dependency().output->find(partition).has_value(); };
    stage.skipped =
        !needed[stage.id] || (stage.feeds && std::ranges::all_of(std::views::iota(0, stage.tasks), is_stored));
    for (const int parent : stage.parents) needed[parent] = needed[parent] || !stage.skipped;
  }
  return graph;
}

std::unique_ptr<Job> make_stage_job(const plan::StageGraph& stages, Action action) {
  return std::make_unique<StageJob>(stages, std::move(action));
}

}  // namespace weir::detail
