#include "spark.h"

namespace conformance {

std::optional<Rows> by_key_step(const std::string& op, const Step& step) {
  const Rows& a = step.a();
  const std::optional<int> partitions = step.partitions();
  if (op == "partitionBy") return a.partition_by(*partitions);
  if (op == "distinct") return a.distinct(partitions);
  if (op == "reduceByKey") return a.reduce_by_key(merger(step.function()), partitions);
  if (op == "foldByKey") return a.fold_by_key(step.json.at("zero"), merger(step.function()), partitions);
  if (op == "aggregateByKey") {
    const auto add = [count = step.function() == "count", m = step.argument(1)](long total, long v) {
      return total + (count ? 1 : mod(v, m));
    };
    return a.aggregate_by_key(0L, add, std::plus{}, partitions);
  }
  if (op == "combineByKey") {
    const auto create = [](long v) { return Row(v, 1); };
    const auto add = [](Row total, long v) { return Row(total.first + v, total.second + 1); };
    const auto merge = [](Row x, Row y) { return Row(x.first + y.first, x.second + y.second); };
    return a.combine_by_key(create, add, merge, partitions).map_values([](Row total) {
      return mix(total.first, total.second);
    });
  }
  if (op == "groupByKey") return a.group_by_key(partitions).map_values(digest);
  if (op == "sortByKey")
    return a.sort_by_key(step.json.at("ascending") ? weir::SortOrder::ascending : weir::SortOrder::descending,
                         partitions);
  return std::nullopt;
}

}  // namespace conformance
