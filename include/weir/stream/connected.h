#pragma once

#include <string>
#include <utility>

#include "weir/detail/operators/compose.h"
#include "weir/stream.h"

namespace weir {

namespace detail {

/// The first side of an object with two inputs, which also speaks for its state.
template <class Function, class First, class Out>
struct OnFirst {
  void operator()(First record, Emitter<Out>& out) const { (**shared).on_first(std::move(record), out); }
  void close() const { shared->close(); }
  void restore(auto states) const { (**shared).restore(std::move(states)); }

  auto snapshot() const
    requires HasOwnState<Function>
  {
    return (**shared).snapshot();
  }

  std::shared_ptr<UserFunction<Function>> shared;
};

}  // namespace detail

/// Two streams for one operator, which has a function for each. Both must give one type.
template <class First, class Second>
class ConnectedStreams {
 public:
  using Site = detail::Site;

  ConnectedStreams(const Stream<First>& first, const Stream<Second>& second)
      : first_(first.node()), second_(second.node()) {}

  template <class OnFirst, class OnSecond>
  auto map(OnFirst on_first, OnSecond on_second, Site site = Site::current()) const {
    return apply<detail::MapStep>("Co-Map", std::move(on_first), std::move(on_second), site);
  }

  template <class Out = void, class OnFirst, class OnSecond>
  auto flat_map(OnFirst on_first, OnSecond on_second, Site site = Site::current()) const {
    return apply<detail::FlatMapStep<Out>>("Co-FlatMap", std::move(on_first), std::move(on_second), site);
  }

  /// For one object with `on_first(record, Emitter<Out>&)` and `on_second`, which can so share its fields.
  template <class Out, class Function>
  auto process(Function function, Site site = Site::current()) const {
    using Shared = std::shared_ptr<detail::UserFunction<Function>>;
    const auto make = [function = std::move(function)](const detail::Placement& placement) {
      const Shared shared = std::make_shared<detail::UserFunction<Function>>(function, placement.info);
      const auto on_second = [shared](Second record, Emitter<Out>& out) {
        (**shared).on_second(std::move(record), out);
      };
      using Step = detail::FlatMapStep<Out>;
      return detail::side_by_side(detail::transform<Step, First>(detail::OnFirst<Function, First, Out>{shared}),
                                  detail::transform<Step, Second>(on_second))(placement);
    };
    return Stream<detail::Owned<Out>>(first_.combine(
        second_, "Co-Process", site,
        {.make = make, .type = detail::record_type<detail::Owned<Out>>(), .states = detail::own_states<Function>()}));
  }

 protected:
  detail::StreamNode first_;
  detail::StreamNode second_;

 private:
  template <class Step, class OnFirst, class OnSecond>
  auto apply(std::string name, OnFirst on_first, OnSecond on_second, Site site) const {
    using Out = detail::Planned<Step, First, OnFirst>::Out;
    static_assert(std::same_as<Out, typename detail::Planned<Step, Second, OnSecond>::Out>,
                  "both functions must give elements of one type");
    static_assert(!detail::is_instance<OnFirst, Catching> && !detail::is_instance<OnSecond, Catching>,
                  "catching needs an operator with one input");
    static_assert(!detail::HasOwnState<OnFirst> && !detail::HasOwnState<OnSecond>,
                  "a function with snapshot() that has two inputs needs process");
    auto make = detail::side_by_side(detail::transform<Step, First>(std::move(on_first)),
                                     detail::transform<Step, Second>(std::move(on_second)));
    return Stream<Out>(first_.combine(second_, std::move(name), site, {std::move(make), detail::record_type<Out>()}));
  }
};

/// A stream with broadcast state or a side input. Functions get that as a `const Value&` after their record.
template <class T, class Second>
class SharingStream {
 public:
  using Site = detail::Site;

  SharingStream(detail::StreamNode records, detail::StreamNode updates, Second second, bool loads_first)
      : records_(std::move(records)),
        updates_(std::move(updates)),
        second_(std::move(second)),
        needs_{.second_first = loads_first} {}

  template <class Function>
  auto map(Function function, Site site = Site::current()) const {
    return apply<detail::MapStep>("Broadcast-Map", std::move(function), site);
  }

  template <class Keep>
  auto filter(Keep keep, Site site = Site::current()) const {
    return apply<detail::FilterStep>("Broadcast-Filter", std::move(keep), site);
  }

  template <class Out = void, class Function>
  auto flat_map(Function function, Site site = Site::current()) const {
    return apply<detail::FlatMapStep<Out>>("Broadcast-FlatMap", std::move(function), site);
  }

 protected:
  detail::StreamNode records_;
  detail::StreamNode updates_;
  Second second_;
  plan::Needs needs_;

 private:
  template <class Step, class Function>
  auto apply(std::string name, Function function, Site site) const {
    using Plan = detail::Planned<Step, T, Function, const typename Second::Shared>;
    using Out = Plan::Out;
    detail::Logic logic{.type = detail::record_type<Out>()};
    if constexpr (Plan::valid && detail::require_encodable<typename Second::Shared>()) {
      using Operator = detail::SharingTransform<Step, T, Out, Function, Second>;
      logic.make = detail::factory<Operator>(std::move(function), second_);
      logic.states = Operator::states();
    }
    return detail::results_of<Function, T, Out>(
        records_.combine(updates_, std::move(name), site, std::move(logic), needs_), site);
  }
};

namespace detail {

template <class Out, class State, class Key, class T, class OnRecord, class OnTimer, class Second>
Logic keyed_process(const KeyFinderFactory<Key, T>& make_finder, OnRecord on_record, OnTimer on_timer, Second second) {
  Logic logic{.type = record_type<Owned<Out>>(), .keyed_state = true};
  if constexpr (require_encodable<State>() && require_copyable<OnRecord>() && require_copyable<OnTimer>()) {
    using Operator = KeyedProcess<Key, T, State, Out, OnRecord, OnTimer, Second>;
    logic.make = factory<Operator>(make_finder, std::move(on_record), std::move(on_timer), std::move(second));
    logic.states = Operator::states();
  }
  return logic;
}

}  // namespace detail

/// Two streams with one type of key.
template <class Key, class First, class Second>
class ConnectedKeyedStreams : public ConnectedStreams<First, Second> {
 public:
  using Site = detail::Site;

  ConnectedKeyedStreams(const KeyedStream<Key, First>& first, const KeyedStream<Key, Second>& second)
      : ConnectedStreams<First, Second>(first, second),
        find_first_(first.key_finder()),
        find_second_(second.key_finder()) {}

  /// As `KeyedStream::process`. Both sides share a key's state and timers.
  template <class Out, class State = detail::Nothing, class OnFirst, class OnSecond, class OnTimer = detail::NoTimers>
  auto process(OnFirst on_first, OnSecond on_second, OnTimer on_timer = {}, Site site = Site::current()) const {
    detail::KeyedSecond<Key, Second, OnSecond> second{find_second_, std::move(on_second)};
    detail::Logic logic =
        detail::keyed_process<Out, State>(find_first_, std::move(on_first), std::move(on_timer), std::move(second));
    return Stream<detail::Owned<Out>>(this->first_.combine(this->second_, "Co-Keyed-Process", site, std::move(logic)));
  }

 private:
  detail::KeyFinderFactory<Key, First> find_first_;
  detail::KeyFinderFactory<Key, Second> find_second_;
};

template <class Key, class T, class Second>
class KeyedSharingStream : public SharingStream<T, Second> {
 public:
  using Site = detail::Site;

  KeyedSharingStream(SharingStream<T, Second> stream, detail::KeyFinderFactory<Key, T> make_finder)
      : SharingStream<T, Second>(std::move(stream)), make_finder_(std::move(make_finder)) {}

  /// As `KeyedStream::process`. Both functions get the shared value before their emitter.
  template <class Out, class State = detail::Nothing, class OnRecord, class OnTimer = detail::NoTimers>
  auto process(OnRecord on_record, OnTimer on_timer = {}, Site site = Site::current()) const {
    detail::Logic logic =
        detail::keyed_process<Out, State>(make_finder_, std::move(on_record), std::move(on_timer), this->second_);
    return Stream<detail::Owned<Out>>(
        this->records_.combine(this->updates_, "Broadcast-Keyed-Process", site, std::move(logic), this->needs_));
  }

 private:
  detail::KeyFinderFactory<Key, T> make_finder_;
};

}  // namespace weir
