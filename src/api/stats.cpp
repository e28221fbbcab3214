#include "weir/stats.h"

#include "base/errors.h"

namespace weir::detail {

void check_edges(std::span<const double> edges) {
  const auto out_of_order = [](double a, double b) { return !(a <= b); };
  if (edges.size() < 2 || std::ranges::adjacent_find(edges, out_of_order) != edges.end()) {
    fail("a histogram needs two or more edges, in ascending order");
  }
}

std::vector<double> even_edges(const Stats& stats, int buckets) {
  constexpr int most_buckets = 10'000'000;
  if (buckets < 1 || buckets > most_buckets)
    fail("a histogram has from 1 to ", most_buckets, " buckets, not ", buckets);
  if (!std::isfinite(stats.min) || !std::isfinite(stats.max) || std::isnan(stats.scatter)) {
    fail("even buckets need at least one number, and no NaN or infinity; give the histogram its edges instead");
  }
  if (stats.min == stats.max) buckets = 1;
  std::vector<double> edges(buckets + 1, stats.max);
  for (int edge = 0; edge < buckets; ++edge) edges[edge] = stats.min + edge * (stats.max - stats.min) / buckets;
  return edges;
}

}  // namespace weir::detail
