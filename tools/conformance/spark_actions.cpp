#include "spark.h"

namespace conformance {
namespace {

std::vector<Row> collect(const Rows& rows, const std::string& order) {
  std::vector<Row> all = rows.collect();
  if (order == "sorted") std::ranges::sort(all);
  if (order == "ties") {
    for (const auto ties : std::views::chunk_by(all, [](Row x, Row y) { return x.first == y.first; }))
      std::ranges::sort(ties);
  }
  return all;
}

auto row_merger(const Step& step) {
  return [merge = merger(step.function())](Row x, Row y) {
    return Row(merge(x.first, y.first), merge(x.second, y.second));
  };
}

}  // namespace

Json run_action(const std::string& action, const Step& step) {
  const Rows& a = step.a();
  if (action == "collect") return collect(a, step.json.at("order"));
  if (action == "glom") return a.glom().collect();
  if (action == "count") return a.count();
  if (action == "first") return a.first();
  if (action == "take") return a.take(step.json.at("n"));
  if (action == "takeOrdered") return a.take_ordered(step.json.at("n"));
  if (action == "top") return a.top(step.json.at("n"));
  if (action == "reduce") return a.reduce(row_merger(step));
  if (action == "fold") return a.fold(step.json.at("zero").get<Row>(), row_merger(step));
  if (action == "countByKey") return std::vector<Row>(std::from_range, a.count_by_key());
  if (action != "lookup") throw std::invalid_argument("unknown action " + action);
  std::vector<long> values = a.lookup(step.json.at("key"));
  std::ranges::sort(values);
  return values;
}

}  // namespace conformance
