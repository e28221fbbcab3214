#pragma once

#include <functional>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "weir/dataset/actions.h"
#include "weir/detail/operators/aggregate.h"
#include "weir/detail/operators/groups.h"
#include "weir/detail/operators/reshape.h"
#include "weir/detail/operators/sort.h"
#include "weir/partitioner.h"

namespace weir {

/// The members of a `Dataset<std::pair<Key, Value>>` that work key by key.
///
/// Without a partitioner they use Spark's default: the input's own, or else `hash` with the default parallelism, if one
/// was set, or the input's number of partitions. Keys come out in no useful order, but in the same one in every run.
template <class Key, class Value>
class DatasetByKey : public DatasetActions<std::pair<Key, Value>> {
 public:
  using Pair = std::pair<Key, Value>;
  using Site = detail::Site;
  using Placing = std::optional<Partitioner<Key>>;
  using DatasetActions<Pair>::DatasetActions;
  using DatasetActions<Pair>::node;

  Placing partitioner() const {
    return node().partitioner().transform([](const plan::Partitioner& plan) { return Partitioner<Key>(plan); });
  }

  [[nodiscard]] Dataset<Key> keys(Site site = Site::current()) const {
    return this->template apply<detail::MapStep>({"keys", site}, detail::Take<0>{});
  }

  [[nodiscard]] Dataset<Value> values(Site site = Site::current()) const {
    return this->template apply<detail::MapStep>({"values", site}, detail::Take<1>{});
  }

  /// Keeps the keys, and so the partitioner.
  template <class Function>
  [[nodiscard]] auto map_values(Function function, Site site = Site::current()) const {
    return this->template apply<detail::MapValuesStep>({"map_values", site}, std::move(function), true);
  }

  /// `function` returns a range of values. Keeps the partitioner.
  template <class Function>
  [[nodiscard]] auto flat_map_values(Function function, Site site = Site::current()) const {
    return this->template apply<detail::FlatMapValuesStep>({"flat_map_values", site}, std::move(function), true);
  }

  /// Does nothing if that is its partitioner already.
  [[nodiscard]] Dataset<Pair> partition_by(const Partitioner<Key>& partitioner, Site site = Site::current()) const {
    if (node().partitioner() == partitioner.plan()) return Dataset<Pair>(node());
    return Dataset<Pair>(node().shuffle({"partition_by", site}, shuffle_logic(), partitioner.plan(), {}));
  }

  /// `merge` must be associative and commutative.
  template <class Merge>
  [[nodiscard]] Dataset<Pair> reduce_by_key(Merge merge, const Placing& placing = {},
                                            Site site = Site::current()) const {
    Merge add = merge;
    return combine<Value>({"reduce_by_key", site}, std::identity{}, std::move(add), std::move(merge), placing);
  }

  /// `zero` may be used any number of times for a key.
  template <class Merge>
  [[nodiscard]] Dataset<Pair> fold_by_key(Value zero, Merge merge, const Placing& placing = {},
                                          Site site = Site::current()) const {
    Merge add = merge;
    return aggregate_by_key(std::move(zero), std::move(add), std::move(merge), placing, site).name("fold_by_key");
  }

  /// `add` folds a value into a total, which starts as `zero`, and `merge` folds one total into another.
  template <class Total, class Add, class Merge>
  [[nodiscard]] auto aggregate_by_key(Total zero, Add add, Merge merge, const Placing& placing = {},
                                      Site site = Site::current()) const {
    auto create = start_from(std::move(zero), add);
    return combine<Total>({"aggregate_by_key", site}, std::move(create), std::move(add), std::move(merge), placing);
  }

  /// Likewise, but `create` makes a total from a key's first value.
  template <class Create, class Add, class Merge>
  [[nodiscard]] auto combine_by_key(Create create, Add add, Merge merge, const Placing& placing = {},
                                    Site site = Site::current()) const {
    using Total = detail::Planned<detail::MapStep, Value, Create>::Out;
    return combine<Total>({"combine_by_key", site}, std::move(create), std::move(add), std::move(merge), placing);
  }

  /// A key's values are in the order of the input's partitions and records.
  [[nodiscard]] auto group_by_key(const Placing& placing = {}, Site site = Site::current()) const {
    detail::Logic logic;
    if constexpr (detail::require_encodable<Pair>()) logic.make = detail::factory<detail::GroupByKey<Key, Value>>();
    return Dataset<std::pair<Key, Group<Value>>>(detail::DatasetNode::by_key(
        {"group_by_key", site}, {{node(), shuffle_logic()}}, plan_of(placing), std::move(logic)));
  }

  /// Sorts by `weir::compare`, and keeps the order of equal keys. For more than one partition, the call itself runs a
  /// job that samples the keys, and there are fewer partitions if it finds too few distinct ones.
  [[nodiscard]] Dataset<Pair> sort_by_key(SortOrder order = SortOrder::ascending, std::optional<int> partitions = {},
                                          Site site = Site::current()) const {
    const detail::Call call{"sort_by_key", site};
    const int count = partitions.value_or(node().partitions());
    const int sections = node().sections_for(call, count);
    detail::SortBounds<Key> bounds = sample_bounds(count, sections, site);
    const auto partitioner = Partitioner<Key>::range(std::move(bounds.partitions), order);
    const auto all_sections = static_cast<int>(bounds.sections.size() + 1);
    detail::Logic shuffle = shuffle_logic();
    shuffle.sections = std::make_shared<const detail::RangeRouter<Key>>(std::move(bounds.sections), order);
    return Dataset<Pair>(node().shuffle(call, std::move(shuffle), partitioner.plan(), sorting(order),
                                        all_sections / partitioner.partitions()));
  }

  [[nodiscard]] Dataset<Pair> repartition_and_sort_within_partitions(const Partitioner<Key>& partitioner,
                                                                     SortOrder order = SortOrder::ascending,
                                                                     Site site = Site::current()) const {
    return Dataset<Pair>(
        node().shuffle({"repartition_and_sort", site}, shuffle_logic(), partitioner.plan(), sorting(order)));
  }

  /// Runs a job that samples the keys, for bounds that would give partitions of equal size.
  [[nodiscard]] Partitioner<Key> range_partitioner(int partitions, SortOrder order = SortOrder::ascending,
                                                   Site site = Site::current()) const {
    detail::check_partitions({"range_partitioner", site}, partitions);
    return Partitioner<Key>::range(sample_bounds(partitions, 1, site).partitions, order);
  }

  std::map<Key, long, Less> count_by_key(Site site = Site::current()) const {
    return map_values([](const Value&) { return 1L; }, site).reduce_by_key(std::plus{}, {}, site).collect_as_map(site);
  }

  /// Of several values for a key, it has the last.
  std::map<Key, Value, Less> collect_as_map(Site site = Site::current()) const {
    std::map<Key, Value, Less> map;
    for (auto& [key, value] : this->collect(site)) map.insert_or_assign(std::move(key), std::move(value));
    return map;
  }

  /// The key's values. With a partitioner, only its partition is computed.
  std::vector<Value> lookup(const Key& key, Site site = Site::current()) const {
    const auto matches = [key](const Pair& record) { return equal(record.first, key); };
    const Placing placing = partitioner();
    if (!placing) return Dataset<Pair>(node()).filter(matches, site).values(site).collect(site);
    const int partition = placing->partition_of(key);
    detail::Logic action{.make = detail::transform<detail::FilterStep, Pair>(matches),
                         .type = detail::record_type<Value>(),
                         .then = {detail::transform<detail::MapStep, Pair>(detail::Take<1>{})}};
    return detail::to_vector<Value>(node().run({"lookup", site}, std::move(action), partition, partition + 1));
  }

  /// How these pairs cross a shuffle.
  static detail::Logic shuffle_logic() {
    if constexpr (detail::require_encodable<Pair>()) {
      return {.type = detail::record_type<Pair>(),
              .make_hasher = [] { return std::make_unique<detail::HashKeys<Key>>(); }};
    } else {
      return {};
    }
  }

 protected:
  static std::optional<plan::Partitioner> plan_of(const Placing& placing) {
    return placing ? std::optional(placing->plan()) : std::nullopt;
  }

 private:
  template <class Total, class Add>
  static auto start_from(Total zero, Add add) {
    return per_task([zero = std::move(zero), add = std::move(add)](const TaskInfo& task) {
      return [zero, add = detail::UserFunction<Add>(add, task)](Value& value) mutable {
        Total total = zero;
        if constexpr (detail::Folds<detail::Instance<Add>, Total, Value>) detail::fold_into(*add, total, value);
        return total;
      };
    });
  }

  template <class Total, class Create, class Add, class Merge>
  Dataset<std::pair<Key, Total>> combine(detail::Call call, Create create, Add add, Merge merge,
                                         const Placing& placing) const {
    constexpr bool fits =
        detail::Folds<detail::Instance<Add>, Total, Value> && detail::Folds<detail::Instance<Merge>, Total, Total>;
    static_assert(fits, "an aggregation by key needs functions that fold a value, and another total, into a total");
    detail::Logic shuffle;
    detail::Logic whole;
    detail::OperatorFactory after_shuffle;
    if constexpr (fits && detail::require_encodable<std::pair<Key, Total>>() &&
                  detail::require_copyable<std::tuple<Add, Merge>>()) {
      using FromValues = detail::Aggregate<Key, Value, Total, Create, Add, Merge>;
      using FromTotals = detail::Aggregate<Key, Total, Total, std::identity, Merge, Merge>;
      shuffle = DatasetByKey<Key, Total>::shuffle_logic();
      shuffle.make = detail::factory<FromValues>(true, create, add, merge);
      after_shuffle = detail::factory<FromTotals>(false, std::identity{}, merge, merge);
      whole.make = detail::factory<FromValues>(false, std::move(create), std::move(add), std::move(merge));
    }
    return Dataset<std::pair<Key, Total>>(detail::DatasetNode::by_key(
        std::move(call), {{node(), std::move(shuffle)}}, plan_of(placing), std::move(whole), std::move(after_shuffle)));
  }

  static detail::Logic sorting(SortOrder order) { return {detail::factory<detail::SortByKey<Key, Value>>(order)}; }

  detail::SortBounds<Key> sample_bounds(int partitions, int sections, Site site) const {
    if (partitions == 1) return {};
    using Sample = detail::KeySample<Key>;
    const std::uint64_t wanted = std::min(60UL * partitions * sections, 3'000'000UL) / node().partitions() + 1;
    const auto offer = [](Sample& sample, const Pair& record) { sample.offer(record.first); };
    detail::Logic sampling{detail::factory<detail::Fold<Pair, Sample, decltype(offer)>>(Sample{wanted, 0, {}}, offer)};
    const Dataset<Sample> samples(
        node().narrow({"sort (keys)", site}, {}, false).narrow({"sort (sample)", site}, std::move(sampling), false));
    return detail::choose_bounds(samples.collect(site), partitions, sections);
  }
};

}  // namespace weir
