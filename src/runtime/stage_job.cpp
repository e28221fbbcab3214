#include "runtime/stage_job.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "runtime/exchange_writer.h"

namespace weir::detail {
namespace {

using plan::Dependency;
using plan::Rdd;

bool lists_partitions(const Rdd& rdd) {
  return !rdd.dependencies.empty() && rdd.dependencies.front().kind == Dependency::Kind::range;
}

/// Finds the input partition behind a partition of a union, through any unions below it. Without this, each task of a
/// long chain of unions would walk the whole chain.
class UnionIndex {
 public:
  void add(const Rdd& top) {
    if (!lists_partitions(top) || inputs_.contains(&top)) return;
    std::vector<Input>& inputs = inputs_[&top];
    int first = 0;
    for (std::vector<const Rdd*> stack{&top}; !stack.empty();) {
      const Rdd& rdd = *stack.back();
      stack.pop_back();
      if (lists_partitions(rdd)) {
        for (const Dependency& input : std::views::reverse(rdd.dependencies)) stack.push_back(input.parent.get());
      } else {
        inputs.push_back({&rdd, std::exchange(first, first + rdd.partitions)});
      }
    }
  }

  std::pair<const Rdd*, int> resolve(const Rdd& rdd, int partition) const {
    if (!lists_partitions(rdd)) return {&rdd, partition};
    const Input& input = *std::prev(std::ranges::upper_bound(inputs_.at(&rdd), partition, {}, &Input::first_partition));
    return {input.rdd, partition - input.first_partition};
  }

 private:
  struct Input {
    const Rdd* rdd;
    int first_partition;
  };

  std::map<const Rdd*, std::vector<Input>> inputs_;
};

class StageJob final : public Job {
 public:
  StageJob(const Rdd& result, const Label& action_label, Logic action)
      : stages_(plan::cut_stages(result)),
        graph_(plan::make_job_graph(stages_)),
        execution_(plan::make_execution_graph(graph_)),
        action_label_(action_label),
        action_(std::move(action)) {
    for (const plan::Stage& stage : stages_.stages) {
      unions_.add(*stage.last);
      for (const Rdd* rdd : stage.rdds) {
        if (lists_partitions(*rdd)) continue;
        for (const Dependency& input : rdd->dependencies) unions_.add(*input.parent);
      }
    }
  }

  const plan::JobGraph& graph() const override { return graph_; }
  const plan::ExecutionGraph& execution() const override { return execution_; }

  const RecordType& type_of(int exchange) const override {
    return *(exchange == result_exchange ? action_.type : stages_.stages[exchange].feeds->dependency().logic->type);
  }

  std::vector<Committer*> committers() const override {
    return action_.committer ? std::vector{action_.committer.get()} : std::vector<Committer*>{};
  }

  std::unique_ptr<Task> open(int vertex, TaskContext& context) const override {
    const plan::Stage& stage = stages_.stages[vertex];
    auto chain = std::make_unique<Chain>(context, "partition");
    const int output = stage.feeds ? add_shuffle_writer(*chain, stage, context.info) : add_action(*chain, context.info);
    add_lineage(*chain, {stage.last, context.info.index, output, 0}, context.info.stop);
    chain->seal();
    return chain;
  }

 private:
  /// A partition that the task needs, and the operator's port that needs it.
  struct Need {
    const Rdd* rdd;
    int partition;
    int reader;
    int port;

    /// Set if the partition is one of this stage's shuffle output, which `rdd` reads.
    std::optional<int> shuffle_stage{};
  };

  static Label label_of(const Rdd& rdd) { return {rdd.name, rdd.site}; }

  int add_action(Chain& chain, const TaskInfo& info) const {
    return chain.add(action_label_, action_.make ? action_.make : exchange_writer(result_route(action_.type)), info);
  }

  static int add_shuffle_writer(Chain& chain, const plan::Stage& stage, const TaskInfo& info) {
    const Rdd& reader = *stage.feeds->reader;
    const Logic& shuffle = *stage.feeds->dependency().logic;
    const Route route{stage.id, plan::Partitioning::hash, {0, reader.partitions}, shuffle.type,
                      &shuffle, reader.partitions};
    const int writer = chain.add(label_of(reader), exchange_writer(route), info);
    if (!shuffle.make) return writer;
    const int combiner = chain.add(label_of(reader), shuffle.make, info);
    chain.connect(combiner, writer, 0);
    return combiner;
  }

  /// Adds an operator for each partition that `root` is computed from, first dependency first.
  void add_lineage(Chain& chain, Need root, const std::stop_token& stop) const {
    for (std::vector<Need> needs{root}; !needs.empty();) {
      const Need need = needs.back();
      needs.pop_back();
      if (need.shuffle_stage) {
        chain.connect(chain.add_input(label_of(*need.rdd), {*need.shuffle_stage, need.partition}), need.reader,
                      need.port);
        continue;
      }
      const auto [rdd, partition] = unions_.resolve(*need.rdd, need.partition);
      int reader = need.reader;
      if (rdd->logic) {
        reader = chain.add(label_of(*rdd), rdd->logic->make, {partition, rdd->partitions, stop});
        chain.connect(reader, need.reader, need.port);
      }
      for (auto input = static_cast<int>(rdd->dependencies.size()); input-- > 0;) {
        const int port = rdd->logic ? input : need.port;
        if (rdd->dependencies[input].is_shuffle()) {
          needs.push_back({rdd, partition, reader, port, stages_.stage_writing.at({rdd, input})});
        } else {
          needs.push_back({rdd->dependencies[input].parent.get(), partition, reader, port});
        }
      }
    }
  }

  plan::StageGraph stages_;
  plan::JobGraph graph_;
  plan::ExecutionGraph execution_;
  UnionIndex unions_;
  Label action_label_;
  Logic action_;
};

}  // namespace

std::unique_ptr<Job> make_stage_job(const Rdd& result, const Label& action_label, Logic action) {
  return std::make_unique<StageJob>(result, action_label, std::move(action));
}

}  // namespace weir::detail
