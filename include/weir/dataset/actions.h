#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "weir/csv.h"
#include "weir/detail/csv/write.h"
#include "weir/detail/dataset_node.h"
#include "weir/detail/operators/compose.h"
#include "weir/detail/operators/partitions.h"
#include "weir/error.h"
#include "weir/rows.h"
#include "weir/stats.h"

namespace weir {

template <class T>
class Dataset;

/// The members of `Dataset<T>` that run a job and wait for it. Any thread may call them.
///
/// A function that folds either returns the new total, or takes the total by reference and returns nothing.
template <class T>
class DatasetActions {
 public:
  using Site = detail::Site;

  explicit DatasetActions(detail::DatasetNode node) : node_(std::move(node)) {}

  /// Every record, partition by partition.
  std::vector<T> collect(Site site = Site::current()) const {
    return detail::to_vector<T>(node_.run({"collect", site}, {.type = detail::record_type<T>()}));
  }

  /// The same as a lazy range, which need not fit in memory. Reading it runs a job for every few partitions.
  [[nodiscard]] Rows<T> rows(Site site = Site::current()) const {
    return Rows<T>(node_.read_lazily({"rows", site}, detail::record_type<T>()));
  }

  long count(Site site = Site::current()) const {
    return std::ranges::fold_left(node_.count({"count", site}, false), 0L, std::plus{});
  }

  bool is_empty(Site site = Site::current()) const { return take(1, site).empty(); }

  /// The first records. It tries one partition, then four times as many, and stops each task once it has enough.
  std::vector<T> take(std::size_t count, Site site = Site::current()) const {
    std::vector<T> rows;
    for (const detail::BatchPtr& batch : node_.take({"take", site}, count, detail::record_type<T>())) {
      for (T& row : detail::BatchOf<T>::from(*batch).records()) {
        if (rows.size() < count) rows.push_back(std::move(row));
      }
    }
    return rows;
  }

  /// Throws if there is none.
  T first(Site site = Site::current()) const {
    std::vector<T> rows = take(1, site);
    if (rows.empty()) throw Error("first needs a Dataset with at least one record");
    return std::move(rows.front());
  }

  /// The least records, ascending.
  template <std::strict_weak_order<const T&, const T&> Before = Less>
  std::vector<T> take_ordered(std::size_t count, Before before = {}, Site site = Site::current()) const {
    const auto offer = [=](std::vector<T>& heap, T& record) {
      if (heap.size() == count && (count == 0 || !before(record, heap.front()))) return;
      heap.push_back(std::move(record));
      std::push_heap(heap.begin(), heap.end(), before);
      if (heap.size() <= count) return;
      std::pop_heap(heap.begin(), heap.end(), before);
      heap.pop_back();
    };
    std::vector<T> least;
    for (std::vector<T>& heap : fold_partitions({"take_ordered", site}, least, offer, true)) {
      for (T record : heap) offer(least, record);
    }
    std::sort_heap(least.begin(), least.end(), before);
    return least;
  }

  /// The greatest records, descending.
  template <std::strict_weak_order<const T&, const T&> Before = Less>
  std::vector<T> top(std::size_t count, Before before = {}, Site site = Site::current()) const {
    return take_ordered(count, [=](const T& a, const T& b) { return before(b, a); }, site);
  }

  T min(Site site = Site::current()) const {
    return reduce([](T a, T b) { return Less{}(b, a) ? b : a; }, site);
  }
  T max(Site site = Site::current()) const {
    return reduce([](T a, T b) { return Less{}(a, b) ? b : a; }, site);
  }

  /// `merge` must be associative and commutative. Throws if there are no records.
  template <class Merge>
  T reduce(Merge merge, Site site = Site::current()) const {
    static_assert(detail::Folds<Merge, T, T>, "reduce needs a function that merges two elements");
    auto add = [merge = std::move(merge)](std::optional<T>& total, T& record) mutable {
      if (total) return detail::fold_into(merge, *total, record);
      total = std::move(record);
    };
    std::optional<T> total;
    for (std::optional<T>& part : fold_partitions({"reduce", site}, total, add, true)) {
      if (part) add(total, *part);
    }
    if (!total) throw Error("reduce needs a Dataset with at least one record");
    return *std::move(total);
  }

  /// As in Spark, `zero` starts each partition, and then the merging of their totals.
  template <class Merge>
  T fold(T zero, const Merge& merge, Site site = Site::current()) const {
    return aggregate(std::move(zero), std::decay_t<Merge>(merge), std::decay_t<Merge>(merge), site);
  }

  /// Folds each partition into a copy of `zero` with `add`, and those, in order, into another with `merge`.
  template <class Total, class Add, class Merge>
  Total aggregate(Total zero, Add add, Merge merge, Site site = Site::current()) const {
    constexpr bool fits = detail::Folds<detail::Instance<Add>, Total, T> && detail::Folds<Merge, Total, Total>;
    static_assert(fits, "aggregate needs a function of a total and an element, and one of two totals");
    if constexpr (fits) {
      for (Total& part : fold_partitions({"aggregate", site}, zero, std::move(add), false))
        detail::fold_into(merge, zero, part);
    }
    return zero;
  }

  Stats stats(Site site = Site::current()) const
    requires std::is_arithmetic_v<T>
  {
    return aggregate(
        Stats{}, [](Stats& stats, T value) { stats.add(static_cast<double>(value)); }, &Stats::merge, site);
  }

  /// Numbers outside the edges, and NaNs, are not counted.
  Histogram histogram(std::vector<double> edges, Site site = Site::current()) const
    requires std::is_arithmetic_v<T>
  {
    detail::check_edges(edges);
    using Counts = std::vector<std::int64_t>;
    const auto add = [edges](Counts& counts, T record) {
      const auto value = static_cast<double>(record);
      if (value >= edges.front() && value <= edges.back())
        ++counts[std::upper_bound(edges.begin(), edges.end() - 1, value) - edges.begin() - 1];
    };
    const auto merge = [](Counts& counts, const Counts& more) {
      std::ranges::transform(counts, more, counts.begin(), std::plus{});
    };
    return {edges, aggregate(Counts(edges.size() - 1), add, merge, site)};
  }

  /// Even buckets from the least number to the greatest, which takes a job of its own to find.
  Histogram histogram(int buckets, Site site = Site::current()) const
    requires std::is_arithmetic_v<T>
  {
    return histogram(detail::even_edges(stats(site), buckets), site);
  }

  /// Calls `function` with each record, in the tasks. One that is retried sees its records again.
  template <class Function>
  void for_each(Function function, Site site = Site::current()) const {
    node_.run({"for_each", site}, detail::step_logic<detail::SinkStep, T>(std::move(function)));
  }

  /// Calls `function` with each partition's records, as a `Group<T>`.
  template <class Function>
  void for_each_partition(Function function, Site site = Site::current()) const {
    node_.run({"for_each_partition", site},
              gathered(detail::transform<detail::SinkStep, Group<T>>(std::move(function))));
  }

  /// Writes each record as a line of standard output. Partitions may interleave.
  void print(Site site = Site::current()) const { node_.print(site, detail::line_format<T>()); }

  /// Writes each record as a line, in one `part-*` file per partition, and then `_SUCCESS`. The folder must be new or
  /// empty. A job that fails leaves nothing in it.
  void write_text(const std::string& folder, Site site = Site::current()) const {
    node_.write({"write_text", site}, folder, detail::line_format<T>());
  }

  /// Likewise, with a column for each field. Nested structs, pairs and arrays are flattened.
  void write_csv(const std::string& folder, CsvOptions options = {}, Site site = Site::current()) const {
    if constexpr (detail::require_csv_row<T>()) {
      node_.write({"write_csv", site}, folder, detail::csv_format<T>(options),
                  detail::csv_header(schema_of<T>(), options));
    }
  }

  /// The plan of a job that computes this dataset.
  [[nodiscard]] std::string explain(ExplainFormat format = ExplainFormat::text) const { return node_.explain(format); }

  const detail::DatasetNode& node() const { return node_; }

 protected:
  template <class Step, class Function>
  auto apply(detail::Call call, Function function, bool keeps_keys = false) const {
    using Results = Dataset<typename detail::Planned<Step, T, Function>::Out>;
    detail::Logic logic = detail::step_logic<Step, T>(std::move(function));
    if constexpr (detail::is_instance<Function, Catching>) {
      return Caught{Results(node_.narrow(call, logic, keeps_keys)),
                    Dataset<Failed<T>>(node_.narrow({std::move(call.name) + " (failures)", call.site},
                                                    {detail::side_only(logic.make)}, false))};
    } else {
      return Results(node_.narrow(std::move(call), std::move(logic), keeps_keys));
    }
  }

  static detail::Logic gathered(detail::OperatorFactory step) {
    if constexpr (detail::require_encodable<T>()) {
      return {.make = detail::factory<detail::Gather<T>>(), .then = {std::move(step)}};
    } else {
      return {};
    }
  }

  /// A total for each partition, or with `divisible` perhaps several.
  template <class Total, class Add>
  Rows<Total> fold_partitions(detail::Call call, const Total& zero, Add add, bool divisible) const {
    auto make = detail::factory<detail::Fold<T, Total, Add>>(zero, std::move(add));
    return Rows<Total>(node_.run(
        std::move(call), {.make = std::move(make), .type = detail::record_type<Total>(), .divisible = {divisible}}));
  }

 private:
  detail::DatasetNode node_;
};

}  // namespace weir
