#include "spark.h"

namespace conformance {
namespace {

constexpr auto mix_sides = [](const std::pair<std::optional<long>, std::optional<long>>& sides) {
  constexpr long missing = 777'777;
  return mix(sides.first.value_or(missing), sides.second.value_or(missing));
};

Row mix_rows(const std::pair<Row, Row>& rows) {
  return {rows.first.first + rows.second.first, mix(rows.first.second, rows.second.second)};
}

/// The same three RDDs as a join, ending in rows.
Rows bare_join(const Step& step) {
  return step.a().cogroup(step.b(), step.partitions()).flat_map_values([](const auto& groups) {
    std::vector<long> mixed;
    for (const long v : groups.first) {
      for (const long w : groups.second) mixed.push_back(mix(v, w));
    }
    return mixed;
  });
}

}  // namespace

std::optional<Rows> two_input_step(const std::string& op, const Step& step) {
  if (step.json.contains("bare")) return bare_join(step);
  const Rows& a = step.a();
  const Rows& b = step.b();
  const std::optional<int> partitions = step.partitions();
  if (op == "join") return a.join(b, partitions).map_values(mix_sides);
  if (op == "leftOuterJoin") return a.left_outer_join(b, partitions).map_values(mix_sides);
  if (op == "rightOuterJoin") return a.right_outer_join(b, partitions).map_values(mix_sides);
  if (op == "fullOuterJoin") return a.full_outer_join(b, partitions).map_values(mix_sides);
  if (op == "cogroup") {
    return a.cogroup(b, partitions).map_values([](const auto& groups) {
      return mix(digest(groups.first), digest(groups.second));
    });
  }
  if (op == "subtractByKey") return a.subtract_by_key(b, partitions);
  if (op == "subtract") return a.subtract(b, partitions);
  if (op == "intersection") return a.intersection(b, partitions);
  if (op == "cartesian") return a.cartesian(b).map(mix_rows);
  if (op == "zip") return a.zip(b).map(mix_rows);
  return std::nullopt;
}

}  // namespace conformance
