#pragma once

#include <string>
#include <utility>

#include "weir/detail/operators/interval_join.h"
#include "weir/stream/connected.h"

namespace weir {

/// Pairs of records with one key whose timestamps are within bounds of each other.
template <class Key, class First, class Second>
class IntervalJoined {
 public:
  using Site = detail::Site;

  IntervalJoined(KeyedStream<Key, First> first, KeyedStream<Key, Second> second, Duration lower, Duration upper)
      : first_(std::move(first)), second_(std::move(second)), interval_{lower.count(), upper.count()} {
    if (lower > upper) throw Error("the lower bound of an interval join cannot be above the upper");
  }

  /// A record is late if it is before the watermark.
  [[nodiscard]] IntervalJoined late_to(const OutputTag<First>& first, const OutputTag<Second>& second) const {
    IntervalJoined changed = *this;
    changed.interval_.late_tags = {first.name, second.name};
    return changed;
  }

  /// `function(first, second)` returns a record, or takes an `Emitter<Out>&` last. It is called as soon as both have
  /// come, and what it gives has the later timestamp.
  template <class Stated = void, class Function>
  auto process(Function function, Site site = Site::current()) const {
    using Plan = detail::Finishing<Stated, Function, const First, const Second>;
    static_assert(
        Plan::valid,
        "an interval join needs a function of both records that returns an element or takes a weir::Emitter<T>& last");
    using Out = Plan::Out;
    detail::Logic logic{.type = detail::record_type<Out>(), .keyed_state = true};
    if constexpr (Plan::valid) {
      using Operator = detail::IntervalJoin<typename Plan::Step, Key, First, Second, Out, Function>;
      logic.make = detail::factory<Operator>(first_.key_finder(), second_.key_finder(), interval_, std::move(function));
      logic.states = Operator::states();
    }
    const plan::Needs needs{.event_time = true, .late_tags = {interval_.late_tags[0], interval_.late_tags[1]}};
    return Stream<Out>(first_.node().combine(second_.node(), "Interval Join", site, std::move(logic), needs));
  }

 private:
  KeyedStream<Key, First> first_;
  KeyedStream<Key, Second> second_;
  detail::Interval interval_;
};

/// A stream after `key_by`. Its `map`, `filter` and `flat_map` also take functions `with_state`.
///
/// A key whose state is back to `State{}`, and that has no timer, is forgotten.
template <class Key, class T>
class KeyedStream : public Stream<T> {
 public:
  using Site = detail::Site;
  using Stream<T>::map;
  using Stream<T>::filter;
  using Stream<T>::flat_map;
  using Stream<T>::connect;

  KeyedStream(detail::StreamNode node, detail::KeyFinderFactory<Key, T> make_finder)
      : Stream<T>(std::move(node)), make_finder_(std::move(make_finder)) {}

  template <class State, class Function>
  auto map(WithState<State, Function> function, Site site = Site::current()) const {
    return apply<detail::MapStep>("Map", std::move(function), site);
  }

  template <class State, class Keep>
  auto filter(WithState<State, Keep> keep, Site site = Site::current()) const {
    return apply<detail::FilterStep>("Filter", std::move(keep), site);
  }

  template <class Out = void, class State, class Function>
  auto flat_map(WithState<State, Function> function, Site site = Site::current()) const {
    return apply<detail::FlatMapStep<Out>>("FlatMap", std::move(function), site);
  }

  /// Emits the fold of a key's records after each of them; in batch mode, only after the last.
  template <class Function>
  Stream<T> reduce(Function function, Site site = Site::current()) const {
    constexpr bool fits = detail::Folds<detail::Instance<Function>, T, T>;
    static_assert(fits, "reduce needs a function that merges two elements");
    detail::Logic logic{.type = detail::record_type<T>(), .keyed_state = true};
    if constexpr (fits) {
      using Operator = detail::RollingReduce<Key, T, Function>;
      logic.make = detail::factory<Operator>(make_finder_, std::move(function));
      logic.states = Operator::states("state.total");
    }
    return Stream<T>(this->node().apply("Keyed Reduce", site, std::move(logic)));
  }

  /// Calls `on_record(record, State&, KeyedEmitter<Key, Out>&)` for each record, and `on_timer`, with a `Timer` for the
  /// record, for each timer that comes due. Without a `State`, they take none.
  template <class Out, class State = detail::Nothing, class OnRecord, class OnTimer = detail::NoTimers>
  auto process(OnRecord on_record, OnTimer on_timer = {}, Site site = Site::current()) const {
    detail::Logic logic =
        detail::keyed_process<Out, State>(make_finder_, std::move(on_record), std::move(on_timer), detail::NoSecond{});
    return Stream<detail::Owned<Out>>(this->node().apply("KeyedProcess", site, std::move(logic)));
  }

  /// `kind` comes from `weir::tumbling`, `sliding`, `sessions`, `calendar`, `counting` or `global_window`.
  template <std::derived_from<detail::WindowKind> Kind>
  [[nodiscard]] WindowedStream<Key, T, Kind, detail::Absent> window(Kind kind) const {
    return {*this, {std::move(kind)}};
  }

  template <class Other>
  [[nodiscard]] ConnectedKeyedStreams<Key, T, Other> connect(const KeyedStream<Key, Other>& other) const {
    return {*this, other};
  }

  /// Joins a record with those of `other` whose timestamps are from `lower` to `upper` after its own, both included.
  template <class OtherKey, class Other>
  [[nodiscard]] IntervalJoined<Key, T, Other> interval_join(const KeyedStream<OtherKey, Other>& other, Duration lower,
                                                            Duration upper) const {
    static_assert(std::same_as<Key, OtherKey>, "an interval join needs keys of one type on both sides");
    if constexpr (std::same_as<Key, OtherKey>) return {*this, other, lower, upper};
  }

  const detail::KeyFinderFactory<Key, T>& key_finder() const { return make_finder_; }

 private:
  friend Stream<T>;

  template <class Step, class State, class Function>
  auto apply(std::string name, WithState<State, Function> given, Site site) const {
    static_assert(!detail::copies_second<detail::Instance<Function>>,
                  "take the state by reference, or changes to it are lost");
    using Plan = detail::Planned<Step, T, Function, State>;
    using Out = Plan::Out;
    detail::Logic logic{.type = detail::record_type<Out>(), .keyed_state = true};
    if constexpr (Plan::valid && detail::require_encodable<State>()) {
      using Operator = detail::KeyedTransform<Step, T, Out, Function, Key, State>;
      logic.make = detail::factory<Operator>(std::move(given.function), make_finder_);
      logic.states = Operator::states();
    }
    return detail::results_of<Function, T, Out>(this->node().apply(std::move(name), site, std::move(logic)), site);
  }

  template <class Second>
  KeyedSharingStream<Key, T, Second> sharing(detail::StreamNode updates, Second second, bool loads_first) const {
    return {{this->node(), std::move(updates), std::move(second), loads_first}, make_finder_};
  }

  detail::KeyFinderFactory<Key, T> make_finder_;
};

}  // namespace weir
