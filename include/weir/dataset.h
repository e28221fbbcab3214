#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "weir/detail/dataset_node.h"
#include "weir/detail/operators/collection.h"
#include "weir/detail/operators/join.h"
#include "weir/detail/operators/reduce.h"
#include "weir/detail/operators/transform.h"
#include "weir/detail/runtime/record_type.h"

namespace weir {

template <class T>
concept KeyValue = detail::is_instance<T, std::pair>;

/// A lazy, immutable, partitioned collection: Spark's RDD. Copies are cheap and share one lineage.
///
/// Transformations only record what to do. An action runs a job and waits for it, and any thread may call one. Each
/// task has its own copy of a function (see `PerTask`). The `site` parameters note the caller's line; leave them out.
template <class T>
class Dataset {
 public:
  using Site = detail::Site;

  explicit Dataset(detail::DatasetNode node) : node_(std::move(node)) {}

  /// RDDs are numbered from 0 as they are created, hidden ones included.
  int id() const { return node_.id(); }
  int partitions() const { return node_.partitions(); }

  /// Names this RDD in plans and errors. Call it before any job uses the RDD.
  Dataset name(std::string name) const {
    node_.rename(std::move(name));
    return *this;
  }

  template <class Function>
  [[nodiscard]] auto map(Function function, Site site = Site::current()) const {
    return apply<detail::MapStep>("map", std::move(function), site);
  }

  /// Keeps the records that `keep` accepts, and the partitioner.
  template <class Keep>
  [[nodiscard]] auto filter(Keep keep, Site site = Site::current()) const {
    return apply<detail::FilterStep>("filter", std::move(keep), site);
  }

  /// `function` returns a range, or takes an `Emitter<Out>&` after the record. State `Out` only if that is `auto&`.
  template <class Out = void, class Function>
  [[nodiscard]] auto flat_map(Function function, Site site = Site::current()) const {
    return apply<detail::FlatMapStep<Out>>("flat_map", std::move(function), site);
  }

  /// The records of both, duplicates included.
  [[nodiscard]] Dataset union_with(const Dataset& other, Site site = Site::current()) const {
    return Dataset(node_.unite({&other.node_, 1}, site));
  }

  /// One pair for each key, in no order. `merge` must be associative and commutative.
  template <class Merge>
  [[nodiscard]] Dataset reduce_by_key(Merge merge, std::optional<int> partitions = {},
                                      Site site = Site::current()) const {
    static_assert(KeyValue<T>,
                  "reduce_by_key needs a Dataset of std::pair: map each element to a key and a value first");
    detail::Logic logic;
    if constexpr (KeyValue<T>) {
      using Key = T::first_type;
      using Value = T::second_type;
      if constexpr (detail::require_encodable<T>() && detail::require_merge<Merge, Value>()) {
        logic = by_key();
        logic.make = detail::factory<detail::ReduceByKey<Key, Value, Merge>>(std::move(merge));
      }
    }
    return Dataset(node_.aggregate("reduce_by_key", site, partitions, std::move(logic)));
  }

  /// The inner join: `(key, (value, other value))` for every two records with one key, in no order.
  template <class Other>
  [[nodiscard]] auto join(const Dataset<Other>& other, std::optional<int> partitions = {},
                          Site site = Site::current()) const {
    constexpr bool fits = requires {
      requires KeyValue<T> && KeyValue<Other> && std::same_as<typename T::first_type, typename Other::first_type>;
    };
    static_assert(fits, "join needs two Datasets of std::pair with the same key type");
    if constexpr (!fits) {
      return *this;
    } else if constexpr (!detail::require_encodable<std::pair<T, Other>>()) {
      return *this;
    } else {
      using Key = T::first_type;
      using Values = std::pair<typename T::second_type, typename Other::second_type>;
      auto make = detail::factory<detail::HashJoin<Key, typename Values::first_type, typename Values::second_type>>();
      return Dataset<std::pair<Key, Values>>(
          node_.join(other.node_, site, partitions, by_key(), other.by_key(), std::move(make)));
    }
  }

  /// Runs a job and returns every record, partition by partition.
  std::vector<T> collect(Site site = Site::current()) const {
    return detail::to_vector<T>(node_.collect(site, detail::record_type<T>()));
  }

  /// Runs a job that writes each record as a line of standard output. Partitions may interleave.
  void print(Site site = Site::current()) const { node_.print(site, detail::line_format<T>()); }

  /// Runs a job that writes each record as a line, in one `part-*` file per partition, and then `_SUCCESS`.
  /// The folder must be new or empty. A job that fails leaves nothing in it.
  void write_text(const std::string& folder, Site site = Site::current()) const {
    node_.write_text(site, folder, detail::line_format<T>());
  }

  /// The plan of a job that computes this dataset.
  [[nodiscard]] std::string explain(ExplainFormat format = ExplainFormat::text) const { return node_.explain(format); }

 private:
  template <class>
  friend class Dataset;

  template <class Step, class Function>
  auto apply(std::string name, Function function, Site site) const {
    return Dataset<typename detail::Planned<Step, T, Function>::Out>(
        node_.narrow(std::move(name), site, detail::transform<Step, T>(std::move(function)),
                     std::same_as<Step, detail::FilterStep>));
  }

  static detail::Logic by_key() {
    using Hasher = detail::HashFirst<typename T::first_type, typename T::second_type>;
    return {.type = detail::record_type<T>(), .make_hasher = [] { return std::make_unique<Hasher>(); }};
  }

  detail::DatasetNode node_;
};

}  // namespace weir
