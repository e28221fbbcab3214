#pragma once

#include <map>
#include <utility>
#include <vector>

#include "plan/stages.h"

namespace weir::detail {

/// Finds the input partition behind a partition of a union, through any unions below it that are not cached. Without
/// this, each task of a long chain of unions would walk the whole chain.
class UnionIndex {
 public:
  explicit UnionIndex(const plan::StageGraph& graph);

  static bool covers(const plan::Rdd& rdd);

  std::pair<const plan::Rdd*, int> resolve(const plan::Rdd& rdd, int partition) const;

 private:
  struct Input {
    const plan::Rdd* rdd;
    int first_partition;
  };

  /// Notes a union that a task may ask for, and any cached ones below it.
  void add(const plan::Rdd& top);

  std::map<const plan::Rdd*, std::vector<Input>> inputs_;
};

}  // namespace weir::detail
