#include "runtime/union_index.h"

#include <algorithm>
#include <ranges>

#include "runtime/storage/partition_store.h"

namespace weir::detail {

using plan::Dependency;
using plan::Rdd;

UnionIndex::UnionIndex(const plan::StageGraph& graph) {
  for (const plan::Stage& stage : graph.stages) {
    add(*stage.last);
    for (const Rdd* rdd : stage.rdds) {
      if (covers(*rdd)) continue;
      for (const Dependency& input : rdd->dependencies) add(*input.parent);
    }
  }
}

bool UnionIndex::covers(const Rdd& rdd) {
  return !rdd.dependencies.empty() && rdd.dependencies.front().kind == Dependency::Kind::range;
}

void UnionIndex::add(const Rdd& top) {
  for (std::vector<const Rdd*> tops{&top}; !tops.empty();) {
    const Rdd* root = tops.back();
    tops.pop_back();
    if (!covers(*root) || inputs_.contains(root)) continue;
    std::vector<Input>& inputs = inputs_[root];
    int first = 0;
    for (std::vector<const Rdd*> stack{root}; !stack.empty();) {
      const Rdd* rdd = stack.back();
      stack.pop_back();
      if (rdd == root || (covers(*rdd) && !rdd->cache->cached_type())) {
        for (const Dependency& input : std::views::reverse(rdd->dependencies)) stack.push_back(input.parent.get());
      } else {
        inputs.push_back({rdd, std::exchange(first, first + rdd->partitions)});
        tops.push_back(rdd);
      }
    }
  }
}

std::pair<const Rdd*, int> UnionIndex::resolve(const Rdd& rdd, int partition) const {
  const Input& input = *std::prev(std::ranges::upper_bound(inputs_.at(&rdd), partition, {}, &Input::first_partition));
  return {input.rdd, partition - input.first_partition};
}

}  // namespace weir::detail
