#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "weir/dataset/joins.h"
#include "weir/detail/stream_node.h"

namespace weir {

template <class T>
class Stream;

/// A promise to `map_partitions` that the function leaves every key where it was.
enum class Keys { changed, kept };

/// A lazy, immutable, partitioned collection: Spark's RDD. Copies are cheap and share one lineage.
///
/// The members here only record what to do, unless they say otherwise. Those that run a job are in `DatasetActions`,
/// and a dataset of pairs also has those of `DatasetByKey` and `DatasetJoins`. Each task has its own copy of a function
/// (see `PerTask`), and may be run again. The `site` parameters note the caller's line; leave them out.
template <class T>
class Dataset : public detail::DatasetBase<T>::type {
  using Base = detail::DatasetBase<T>::type;

 public:
  using Site = detail::Site;
  using Base::Base;
  using Base::node;

  /// RDDs are numbered from 0 as they are created, hidden ones included.
  int id() const { return node().id(); }
  int partitions() const { return node().partitions(); }

  /// Names this RDD in plans and errors. Call it before any job uses the RDD.
  Dataset name(std::string name) const {
    node().rename(std::move(name));
    return *this;
  }

  /// Keeps each partition once a job has computed it: in memory, or on disk when the budget needs the room.
  Dataset cache() const {
    node().set_cached(detail::record_type<T>());
    return *this;
  }

  Dataset unpersist() const {
    node().set_cached(nullptr);
    return *this;
  }

  /// Runs a job, and returns the same partitions as a dataset with no lineage, so that a loop's past can be freed.
  [[nodiscard]] Dataset checkpoint(Site site = Site::current()) const {
    return Dataset(node().checkpoint(site, detail::record_type<T>()));
  }

  template <class Function>
  [[nodiscard]] auto map(Function function, Site site = Site::current()) const {
    return this->template apply<detail::MapStep>({"map", site}, std::move(function));
  }

  /// Keeps the records that `keep` accepts, and the partitioner.
  template <class Keep>
  [[nodiscard]] auto filter(Keep keep, Site site = Site::current()) const {
    return this->template apply<detail::FilterStep>({"filter", site}, std::move(keep), true);
  }

  /// `function` returns a range, or takes an `Emitter<Out>&` after the record. State `Out` only if that is `auto&`.
  template <class Out = void, class Function>
  [[nodiscard]] auto flat_map(Function function, Site site = Site::current()) const {
    return this->template apply<detail::FlatMapStep<Out>>({"flat_map", site}, std::move(function));
  }

  /// Pairs each record with its key. `selector` is a member pointer or a function.
  template <class Selector>
  [[nodiscard]] auto key_by(Selector selector, Site site = Site::current()) const {
    return this->template apply<detail::KeyByStep>({"key_by", site}, std::move(selector));
  }

  /// Like `flat_map`, but `function` is called once for each partition, with a `Group<T>` of its records.
  template <class Out = void, class Function>
  [[nodiscard]] auto map_partitions(Function function, Keys keys = Keys::changed, Site site = Site::current()) const {
    using Step = detail::FlatMapStep<Out>;
    return whole<typename detail::Planned<Step, Group<T>, Function>::Out>(
        {"map_partitions", site}, detail::transform<Step, Group<T>>(std::move(function)), keys);
  }

  /// Likewise, with the partition's index before its records.
  template <class Out = void, class Function>
  [[nodiscard]] auto map_partitions_with_index(Function function, Keys keys = Keys::changed,
                                               Site site = Site::current()) const {
    using Step = detail::FlatMapStep<Out>;
    using Plan = detail::Planned<Step, int, Function, Group<T>>;
    detail::OperatorFactory make;
    if constexpr (Plan::valid)
      make = detail::factory<detail::WithIndex<Step, T, typename Plan::Out, Function>>(std::move(function));
    return whole<typename Plan::Out>({"map_partitions_with_index", site}, std::move(make), keys);
  }

  /// Each partition as one record, which must fit in memory.
  [[nodiscard]] Dataset<std::vector<T>> glom(Site site = Site::current()) const {
    const auto list = [](const Group<T>& records) { return std::vector<T>(std::from_range, records); };
    return whole<std::vector<T>>({"glom", site}, detail::transform<detail::MapStep, Group<T>>(list), Keys::changed);
  }

  /// The records of both, duplicates included. For more, see `union_of`.
  [[nodiscard]] Dataset union_with(const Dataset& other, Site site = Site::current()) const {
    return Dataset(node().unite(site, {&other.node(), 1}));
  }

  /// Each record once.
  [[nodiscard]] Dataset distinct(std::optional<int> partitions = {}, Site site = Site::current()) const {
    using Marked = std::pair<T, detail::Nothing>;
    const auto either = [](detail::Nothing&, detail::Nothing) {};
    const int count = partitions.value_or(this->partitions());
    if (!node().partitioner() || count != this->partitions()) {
      return as_keys("distinct", site)
          .reduce_by_key(either, count, site)
          .name("distinct (reduce)")
          .keys(site)
          .name("distinct");
    }
    // Equal records have equal keys, and so are in one partition already.
    using Reduce =
        detail::Aggregate<T, detail::Nothing, detail::Nothing, std::identity, decltype(either), decltype(either)>;
    detail::Logic logic{.make = detail::transform<detail::MapStep, T>(detail::AsKey{}),
                        .then = {detail::factory<Reduce>(false, std::identity{}, either, either),
                                 detail::transform<detail::MapStep, Marked>(detail::Take<0>{})}};
    return Dataset(node().narrow({"distinct", site}, std::move(logic), true));
  }

  /// The records that the other lacks, duplicates included.
  [[nodiscard]] Dataset subtract(const Dataset& other, std::optional<int> partitions = {},
                                 Site site = Site::current()) const {
    const auto mine = as_keys("subtract", site);
    return mine.subtract_by_key(other.as_keys("subtract", site), partitions, site).keys(site).name("subtract");
  }

  /// The records that both have, once each.
  [[nodiscard]] Dataset intersection(const Dataset& other, std::optional<int> partitions = {},
                                     Site site = Site::current()) const {
    const auto mine = as_keys("intersection", site);
    const auto both = mine.template walk<detail::Intersect<T, detail::Nothing>>(
        {"intersection (cogroup)", site}, other.as_keys("intersection", site), partitions);
    return Dataset(both.narrow({"intersection (map values)", site}, {}, true)
                       .narrow({"intersection (filter)", site}, {}, true)
                       .narrow({"intersection", site}, {}, false));
  }

  /// Every record of this with every record of the other.
  template <class Other>
  [[nodiscard]] Dataset<std::pair<T, Other>> cartesian(const Dataset<Other>& other, Site site = Site::current()) const {
    const auto pair_all = [](const Group<T>& left, const Group<Other>& right, auto emit) {
      for (const T& first : left) {
        for (const Other& second : right) emit(first, second);
      }
    };
    return Dataset<std::pair<T, Other>>(node().cartesian(site, other.node(), pairing<Other>(pair_all)));
  }

  /// Pairs records by partition and position. Both must have as many partitions, and as many records in each.
  template <class Other>
  [[nodiscard]] Dataset<std::pair<T, Other>> zip(const Dataset<Other>& other, Site site = Site::current()) const {
    const auto pair_off = [](const Group<T>& left, const Group<Other>& right, auto emit) {
      if (left.size() != right.size()) {
        throw Error("one side has " + std::to_string(left.size()) + " records in this partition, and the other " +
                    std::to_string(right.size()));
      }
      for (auto second = right.begin(); const T& first : left) {
        emit(first, *second);
        ++second;
      }
    };
    return Dataset<std::pair<T, Other>>(node().zip(site, other.node(), pairing<Other>(pair_off)));
  }

  /// Numbers the records from 0. For more than one partition, the call itself runs a job that counts them.
  [[nodiscard]] Dataset<std::pair<T, long>> zip_with_index(Site site = Site::current()) const {
    const detail::Call call{"zip_with_index", site};
    auto firsts = std::make_shared<std::vector<long>>(partitions() > 1 ? node().count(call, true) : std::vector{0L});
    for (long total = 0; long& count : *firsts) count = std::exchange(total, total + count);
    return this->template apply<detail::MapStep>(call, per_task([firsts](const TaskInfo& task) {
                                                   return [next = (*firsts)[task.index]](T&& record) mutable {
                                                     return std::pair<T&&, long>(std::move(record), next++);
                                                   };
                                                 }));
  }

  /// A bounded stream with a split for each partition. They are computed when a job that reads it starts.
  [[nodiscard]] Stream<T> to_stream(Site site = Site::current()) const {
    return Stream<T>(node().to_stream(site, detail::record_type<T>()));
  }

  /// Deals the records out evenly, through a shuffle.
  [[nodiscard]] Dataset repartition(int partitions, Site site = Site::current()) const {
    return Dataset(node().repartition({"repartition", site}, partitions, detail::record_type<T>()));
  }

  /// Puts neighbouring partitions together, without a shuffle, so that there are at most this many.
  [[nodiscard]] Dataset coalesce(int partitions, Site site = Site::current()) const {
    return Dataset(node().coalesce(site, partitions));
  }

  /// Sorts by the key that `selector` gives, as `sort_by_key` does.
  template <class Selector>
  [[nodiscard]] Dataset sort_by(Selector selector, SortOrder order = SortOrder::ascending,
                                std::optional<int> partitions = {}, Site site = Site::current()) const {
    return key_by(std::move(selector), site).sort_by_key(order, partitions, site).values(site);
  }

  /// Keeps each record with this chance. One seed always gives one sample.
  [[nodiscard]] Dataset sample(double fraction, std::uint64_t seed, Site site = Site::current()) const {
    if (std::isnan(fraction) || fraction < 0 || fraction > 1) throw Error("the fraction of a sample is from 0 to 1");
    return draw({"sample", site}, 0, fraction, seed);
  }

  /// Keeps each record this many times on average.
  [[nodiscard]] Dataset sample_with_replacement(double times, std::uint64_t seed, Site site = Site::current()) const {
    if (std::isnan(times) || times < 0 || times > 1e6)
      throw Error("a sample with replacement takes each record from 0 to 1,000,000 times");
    const auto make = [=](const TaskInfo& task) {
      return [=, dice = detail::Dice(seed, task.index)](const T& record, Emitter<T>& out) mutable {
        for (int copies = dice.poisson(times); copies > 0; --copies) out(record);
      };
    };
    return this->template apply<detail::FlatMapStep<T>>({"sample", site}, per_task(make), true);
  }

  /// Puts each record into exactly one of the results, with chances in proportion to the weights.
  [[nodiscard]] std::vector<Dataset> random_split(const std::vector<double>& weights, std::uint64_t seed,
                                                  Site site = Site::current()) const {
    const double total = std::ranges::fold_left(weights, 0.0, std::plus{});
    if (total <= 0 || !std::isfinite(total) || std::ranges::min(weights) < 0)
      throw Error("the weights of a split cannot be negative, nor all zero");
    std::vector<Dataset> parts;
    for (double low = 0; const double weight : weights) {
      parts.push_back(draw({"random_split", site}, low / total, (low + weight) / total, seed));
      low += weight;
    }
    return parts;
  }

 private:
  Dataset<std::pair<T, detail::Nothing>> as_keys(const std::string& name, Site site) const {
    return this->template apply<detail::MapStep>({name + " (as keys)", site}, detail::AsKey{});
  }

  Dataset draw(detail::Call call, double low, double high, std::uint64_t seed) const {
    const auto make = [=](const TaskInfo& task) {
      return [=, dice = detail::Dice(seed, task.index)](const T&) mutable {
        const double roll = dice.roll();
        return roll >= low && roll < high;
      };
    };
    return this->template apply<detail::FilterStep>(std::move(call), per_task(make), true);
  }

  template <class Out>
  Dataset<Out> whole(detail::Call call, detail::OperatorFactory step, Keys keys) const {
    constexpr bool same_keys = requires { requires std::same_as<typename T::first_type, typename Out::first_type>; };
    if (keys == Keys::kept && node().partitioner() && !same_keys)
      throw Error(call.name + " cannot keep the keys, since it changes their type");
    return Dataset<Out>(node().narrow(std::move(call), this->gathered(std::move(step)), keys == Keys::kept));
  }

  template <class Other>
  static detail::Logic pairing(auto pair_up) {
    using Both = std::pair<Group<T>, Group<Other>>;
    const auto step = [=](const Both& both, Emitter<std::pair<T, Other>>& out) {
      pair_up(both.first, both.second,
              [&](const T& first, const Other& second) { out(std::pair<const T&, const Other&>(first, second)); });
    };
    return {.make = detail::factory<detail::Gather<T, Other>>(),
            .then = {detail::transform<detail::FlatMapStep<void>, Both>(step)}};
  }
};

/// The records of all, as one RDD. There must be at least one.
template <class T>
[[nodiscard]] Dataset<T> union_of(const std::vector<Dataset<T>>& datasets,
                                  detail::Site site = detail::Site::current()) {
  if (datasets.empty()) throw Error("union_of needs at least one Dataset");
  std::vector<detail::DatasetNode> others;
  for (const Dataset<T>& other : std::span(datasets).subspan(1)) others.push_back(other.node());
  return Dataset<T>(datasets.front().node().unite(site, others));
}

}  // namespace weir
