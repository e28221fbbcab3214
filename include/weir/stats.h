#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace weir {

/// The count, mean, spread and range of some numbers. What none defines is NaN, or an infinity for `min` and `max`.
struct Stats {
  std::int64_t count = 0;
  double sum = 0;
  double mean = std::numeric_limits<double>::quiet_NaN();
  double min = std::numeric_limits<double>::infinity();
  double max = -std::numeric_limits<double>::infinity();

  /// The sum of the squared distances from the mean, which stays accurate where a sum of squares would not.
  double scatter = 0;

  void add(double value) { merge({1, value, value, value, value, 0}); }

  void merge(const Stats& other) {
    if (other.count == 0) return;
    if (count == 0) mean = other.mean;
    const double shift = other.mean - mean;
    const double share = static_cast<double>(other.count) / static_cast<double>(count + other.count);
    scatter += other.scatter + shift * shift * share * static_cast<double>(count);
    mean += shift * share;
    count += other.count;
    sum += other.sum;
    min = std::min(min, other.min);
    max = std::max(max, other.max);
  }

  double variance() const { return scatter / static_cast<double>(count); }
  double sample_variance() const { return scatter / static_cast<double>(std::max<std::int64_t>(count - 1, 0)); }
  double stdev() const { return std::sqrt(variance()); }
  double sample_stdev() const { return std::sqrt(sample_variance()); }
};

/// Bucket `i` counts the numbers from `edges[i]` up to but not including `edges[i + 1]`. The last includes its end.
struct Histogram {
  std::vector<double> edges;
  std::vector<std::int64_t> counts;
};

namespace detail {

/// Throws unless there are two or more, and they ascend.
void check_edges(std::span<const double> edges);

/// Throws if the numbers have no finite range. If they are all equal, there is one bucket.
std::vector<double> even_edges(const Stats& stats, int buckets);

}  // namespace detail
}  // namespace weir
