#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "weir/dataset/by_key.h"
#include "weir/detail/operators/broadcast_join.h"

namespace weir {

/// The members of a `Dataset<std::pair<Key, Value>>` that bring it together with another by key. A side that already
/// has the partitioner is not shuffled.
template <class Key, class Value>
class DatasetJoins : public DatasetByKey<Key, Value> {
 public:
  using Site = detail::Site;
  using Placing = std::optional<Partitioner<Key>>;
  using DatasetByKey<Key, Value>::DatasetByKey;
  using DatasetByKey<Key, Value>::node;

  /// `(key, (value, other value))` for every two records with one key.
  template <class OtherKey, class Other>
  [[nodiscard]] auto join(const DatasetJoins<OtherKey, Other>& other, const Placing& placing = {},
                          Site site = Site::current()) const {
    return join_as<false, false>("join", other, placing, site);
  }

  /// Also this side's records that match none, so the other value is a `std::optional`.
  template <class OtherKey, class Other>
  [[nodiscard]] auto left_outer_join(const DatasetJoins<OtherKey, Other>& other, const Placing& placing = {},
                                     Site site = Site::current()) const {
    return join_as<true, false>("left_outer_join", other, placing, site);
  }

  template <class OtherKey, class Other>
  [[nodiscard]] auto right_outer_join(const DatasetJoins<OtherKey, Other>& other, const Placing& placing = {},
                                      Site site = Site::current()) const {
    return join_as<false, true>("right_outer_join", other, placing, site);
  }

  template <class OtherKey, class Other>
  [[nodiscard]] auto full_outer_join(const DatasetJoins<OtherKey, Other>& other, const Placing& placing = {},
                                     Site site = Site::current()) const {
    return join_as<true, true>("full_outer_join", other, placing, site);
  }

  /// `(key, (Group of values, Group of other values))` for every key of either.
  template <class OtherKey, class Other>
  [[nodiscard]] auto cogroup(const DatasetJoins<OtherKey, Other>& other, const Placing& placing = {},
                             Site site = Site::current()) const {
    using Combine = detail::BothGroups<Key, Value, Other>;
    return Dataset<typename Combine::Out>(
        walk<Combine>({"cogroup (shuffle)", site}, other, placing).narrow({"cogroup", site}, {}, true));
  }

  /// The records whose key the other lacks. The default partitioner is this side's, or `hash` with its partitions.
  template <class OtherKey, class Other>
  [[nodiscard]] Dataset<std::pair<Key, Value>> subtract_by_key(const DatasetJoins<OtherKey, Other>& other,
                                                               const Placing& placing = {},
                                                               Site site = Site::current()) const {
    const Partitioner<Key> chosen = placing ? *placing : this->partitioner().value_or(node().partitions());
    return Dataset<std::pair<Key, Value>>(
        walk<detail::Subtract<Key, Value, Other>>({"subtract_by_key", site}, other, chosen));
  }

  /// An inner join that shuffles nothing, and keeps this side's partitioner and order. The call itself runs a job that
  /// loads `small` into one table for all tasks, which must fit in the memory budget.
  template <class Other>
  [[nodiscard]] auto broadcast_join(const DatasetJoins<Key, Other>& small, Site site = Site::current()) const {
    const detail::Call call{"broadcast_join", site};
    const auto reader = small.node().run(call, {.type = detail::record_type<std::pair<Key, Other>>()});
    auto table = std::make_shared<const detail::JoinTable<Key, Other>>(*reader, node().storage());
    detail::Logic logic{.make = detail::factory<detail::BroadcastJoin<Key, Value, Other>>(std::move(table)),
                        .divisible = {true}};
    return Dataset<std::pair<Key, std::pair<Value, Other>>>(node().narrow(call, std::move(logic), true));
  }

  /// The RDD that sorts both sides by key and hands them to `Combine`.
  template <class Combine, class OtherKey, class Other>
  detail::DatasetNode walk(detail::Call call, const DatasetJoins<OtherKey, Other>& other,
                           const Placing& placing) const {
    static_assert(std::same_as<Key, OtherKey>, "both sides of a join need the same key type: map one of them first");
    detail::Logic logic{.divisible = Combine::divisible};
    if constexpr (std::same_as<Key, OtherKey> && Encodable<std::tuple<Key, Value, Other>>)
      logic.make = detail::factory<detail::Cogroup<Combine>>();
    return detail::DatasetNode::by_key(std::move(call),
                                       {{node(), this->shuffle_logic()}, {other.node(), other.shuffle_logic()}},
                                       this->plan_of(placing), std::move(logic));
  }

 private:
  /// Spark's three RDDs are planned. The first does all the work, and the others pass its records on.
  template <bool keep_left, bool keep_right, class OtherKey, class Other>
  auto join_as(const std::string& name, const DatasetJoins<OtherKey, Other>& other, const Placing& placing,
               Site site) const {
    using Combine = detail::Join<Key, Value, Other, keep_left, keep_right>;
    const detail::DatasetNode joined = walk<Combine>({name + " (cogroup)", site}, other, placing);
    return Dataset<typename Combine::Out>(
        joined.narrow({name + " (map values)", site}, {}, true).narrow({name, site}, {}, true));
  }
};

/// Stands in for `DatasetJoins` where the elements are not pairs, to say so when the commonest of its members are
/// called.
template <class T>
class DatasetWithoutKeys : public DatasetActions<T> {
 public:
  using DatasetActions<T>::DatasetActions;

  Dataset<T> reduce_by_key(const auto&...) const { return needs_pairs(); }
  Dataset<T> group_by_key(const auto&...) const { return needs_pairs(); }
  Dataset<T> sort_by_key(const auto&...) const { return needs_pairs(); }
  Dataset<T> join(const auto&...) const { return needs_pairs(); }

 private:
  Dataset<T> needs_pairs() const {
    static_assert(sizeof(T) == 0,
                  "this needs a Dataset of std::pair: give each element a key with key_by or map first");
    return Dataset<T>(this->node());
  }
};

namespace detail {

template <class T>
struct DatasetBase {
  using type = DatasetWithoutKeys<T>;
};
template <class Key, class Value>
struct DatasetBase<std::pair<Key, Value>> {
  using type = DatasetJoins<Key, Value>;
};

}  // namespace detail
}  // namespace weir
