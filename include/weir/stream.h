#pragma once

#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "weir/detail/csv/write.h"
#include "weir/detail/dataset_node.h"
#include "weir/detail/operators/async_map.h"
#include "weir/detail/operators/event_time.h"
#include "weir/detail/operators/process.h"
#include "weir/detail/operators/two_phase.h"
#include "weir/detail/windows/window_operator.h"
#include "weir/rows.h"
#include "weir/stream/configurable.h"

namespace weir {

template <class First, class Second>
class ConnectedStreams;
template <class T, class Second>
class SharingStream;
template <class Key, class T, class Kind, class Trigger>
class WindowedStream;
template <class Key, class T>
class KeyedStream;

template <class T>
class Stream;

namespace detail {

/// The output of an operator with this function, and under `catching` its failures too.
template <class Function, class In, class Out>
auto results_of(StreamNode node, Site site) {
  Stream<Out> results(std::move(node));
  if constexpr (is_instance<Function, Catching>) {
    return Caught{results, results.side_output(OutputTag<Failed<In>>{std::string(failures_tag)}, site)};
  } else {
    return results;
  }
}

}  // namespace detail

/// A flow of records that may never end: Flink's DataStream. Copies are cheap, and stand for the same operator.
///
/// Calls only record what to do, until `Context::execute`. Each subtask has its own copy of a function (see
/// `PerTask`). Build a job from one thread. The `site` parameters note the caller's line; leave them out.
template <class T>
class Stream : public Configurable {
 public:
  using Configurable::Configurable;
  using Site = detail::Site;

  template <class Function>
  auto map(Function function, Site site = Site::current()) const {
    return apply<detail::MapStep>("Map", std::move(function), site);
  }

  template <class Keep>
  auto filter(Keep keep, Site site = Site::current()) const {
    return apply<detail::FilterStep>("Filter", std::move(keep), site);
  }

  /// `function` returns a range, or takes an `Emitter<Out>&` after the record. State `Out` only if that is `auto&`.
  template <class Out = void, class Function>
  auto flat_map(Function function, Site site = Site::current()) const {
    return apply<detail::FlatMapStep<Out>>("FlatMap", std::move(function), site);
  }

  /// The same as `flat_map`, under Flink's name for a function that uses its `Emitter`'s times and side outputs.
  template <class Out = void, class Function>
  auto process(Function function, Site site = Site::current()) const {
    return apply<detail::FlatMapStep<Out>>("Process", std::move(function), site);
  }

  /// What this operator emits under the tag.
  template <class Side>
  [[nodiscard]] Stream<Side> side_output(const OutputTag<Side>& tag, Site site = Site::current()) const {
    return Stream<Side>(node().side_output(site, tag.name, detail::record_type<Side>()));
  }

  /// Declares event time. `timestamp_of` is a member pointer or a function that gives a `std::chrono::sys_time`. A
  /// record is never late if it is at most `max_delay` older than the newest before it in its split.
  ///
  /// On a source it is a setting. Elsewhere it adds an operator, which tells splits apart only if it is chained to the
  /// source.
  template <class TimestampOf>
  Stream with_event_time(TimestampOf timestamp_of, Duration max_delay, Late late, const EventTimeOptions& options = {},
                         Site site = Site::current()) const {
    auto make = detail::event_time_assigner(detail::stamper<T>(std::move(timestamp_of)), max_delay, options);
    return Stream(node().with_event_time(site, {std::move(make), detail::record_type<T>()}, late));
  }

  /// `start(const T&, Reply<Out>)` starts a look-up and returns. One that times out fails the job, unless there is an
  /// `on_timeout(const T&)`, which gives a `std::optional<Out>`.
  template <class Out, class Start, class OnTimeout = detail::FailOnTimeout>
  Stream<Out> async_map(Start start, AsyncOptions options = {}, OnTimeout on_timeout = {},
                        Site site = Site::current()) const {
    constexpr bool fits = std::invocable<detail::Instance<Start>&, const T&, Reply<Out>>;
    static_assert(fits, "async_map needs a function of a const element and a weir::Reply<Out>");
    detail::check(options);
    detail::Logic logic{.type = detail::record_type<Out>(),
                        .delays_records = true,
                        .states = {{detail::StateKind::lookups, schema_of<T>}}};
    if constexpr (fits)
      logic.make =
          detail::factory<detail::AsyncMap<T, Out, Start, OnTimeout>>(std::move(start), options, std::move(on_timeout));
    return Stream<Out>(node().apply("Async map", site, std::move(logic)));
  }

  /// For an operator with a function for each of two streams.
  template <class Other>
  [[nodiscard]] ConnectedStreams<T, Other> connect(const Stream<Other>& other) const {
    return {*this, other};
  }

  /// Broadcast state. Each subtask of the next operator has a `Value`, which `update(record, Value&)` changes for every
  /// record of `updates`, and which its function gets as a `const Value&`.
  template <class Value, class Update, class Function>
  [[nodiscard]] auto with_broadcast(this const auto& self, const Stream<Update>& updates, Function update,
                                    Site site = Site::current()) {
    return self.sharing(updates.broadcast(site).node(),
                        detail::SharedSecond<Value, Update, Function>{std::move(update)}, false);
  }

  /// Likewise, but `input` must be bounded, and all of it is taken in before the first record of this stream.
  template <class Value, class Update, class Function>
  [[nodiscard]] auto with_side_input(this const auto& self, const Stream<Update>& input, Function update,
                                     Site site = Site::current()) {
    return self.sharing(input.broadcast(site).node(), detail::SharedSecond<Value, Update, Function>{std::move(update)},
                        true);
  }

  /// Windows over all records together, in one subtask. Their functions get no key.
  template <class Kind>
  [[nodiscard]] auto window_all(Kind kind, Site site = Site::current()) const {
    return key_by([](const T&) { return detail::NoKey{}; }, site).window(std::move(kind));
  }

  /// The records of both as one keyed stream, whose windows have `join` and `co_group`.
  template <class Other, class OwnKey, class OtherKey>
  [[nodiscard]] auto key_with(const Stream<Other>& other, OwnKey own_key, OtherKey other_key,
                              Site site = Site::current()) const {
    using Either = std::variant<T, Other>;
    using Key = detail::KeyOf<OwnKey, T>;
    static_assert(std::same_as<Key, detail::KeyOf<OtherKey, Other>>, "key_with needs keys of one type on both sides");
    const auto first = map([](T record) { return Either(std::in_place_index<0>, std::move(record)); }, site);
    const auto second = other.map([](Other record) { return Either(std::in_place_index<1>, std::move(record)); }, site);
    first.node().take_parallelism_of_input();
    second.node().take_parallelism_of_input();
    return first.union_with(second, site)
        .key_by(
            [=](const Either& record) mutable {
              return record.index() == 0 ? Key(std::invoke(own_key, std::get<0>(record)))
                                         : Key(std::invoke(other_key, std::get<1>(record)));
            },
            site);
  }

  /// The records of both, interleaved as they arrive. For more, see `union_of`.
  [[nodiscard]] Stream union_with(const Stream& other, Site site = Site::current()) const {
    return Stream(node().unite({&other.node(), 1}, site));
  }

  /// Sends all records with one key to one subtask. `selector` is a member pointer or a function, which may be called
  /// more than once for a record and must give the same key each time.
  template <class Selector>
  [[nodiscard]] auto key_by(Selector selector, Site site = Site::current()) const {
    static_assert(detail::Accepts<Selector, const T>,
                  "key_by needs a member pointer, or a function of a const element");
    if constexpr (!detail::Accepts<Selector, const T>) {
      return *this;
    } else if constexpr (using Key = detail::KeyOf<Selector, T>; !detail::require_encodable<Key>()) {
      return *this;
    } else {
      const auto make = [selector = std::move(selector)] {
        return std::make_unique<detail::SelectKeys<T, Selector>>(selector);
      };
      return KeyedStream<Key, T>(node().partition(plan::Partitioning::hash, site, {.make_hasher = make}), make);
    }
  }

  /// To the subtask with the same index, which needs equal parallelism.
  [[nodiscard]] Stream forward(Site site = Site::current()) const { return route(plan::Partitioning::forward, site); }

  /// To every subtask in turn.
  [[nodiscard]] Stream rebalance(Site site = Site::current()) const {
    return route(plan::Partitioning::rebalance, site);
  }

  /// To each of a few neighbouring subtasks in turn.
  [[nodiscard]] Stream rescale(Site site = Site::current()) const { return route(plan::Partitioning::rescale, site); }

  /// To a subtask at random.
  [[nodiscard]] Stream shuffle(Site site = Site::current()) const { return route(plan::Partitioning::shuffle, site); }

  /// To all subtasks.
  [[nodiscard]] Stream broadcast(Site site = Site::current()) const {
    return route(plan::Partitioning::broadcast, site);
  }

  /// To the first subtask.
  [[nodiscard]] Stream global(Site site = Site::current()) const { return route(plan::Partitioning::global, site); }

  /// Calls `function` with each record. Subtasks run side by side, so guard what their copies share.
  template <class Function>
  Sink sink(Function function, Site site = Site::current()) const {
    return Sink(node().sink("Function", site,
                            {.make = detail::transform<detail::SinkStep, T>(std::move(function)),
                             .states = detail::own_states<Function>()}));
  }

  /// A sink in two phases. `writer` is a function with a member `prepare()`, which makes its records so far safe but
  /// not yet visible, and returns a token. That is called at each checkpoint and after the last record. Once the
  /// checkpoint or the job has succeeded, `commit` gets the token, and again after a restore; otherwise `abort` does.
  template <class Writer, class Commit, class Abort>
  Sink two_phase_sink(Writer writer, Commit commit, Abort abort, Site site = Site::current()) const {
    using Token = detail::Owned<decltype(std::declval<detail::Instance<Writer>&>().prepare())>;
    detail::Logic logic;
    if constexpr (detail::Planned<detail::SinkStep, T, Writer>::valid && detail::require_encodable<Token>()) {
      const auto prepared = std::make_shared<detail::Prepared>(detail::on_token<Token>(std::move(commit)),
                                                               detail::on_token<Token>(std::move(abort)));
      logic = {.make = detail::factory<detail::TwoPhaseSink<T, Writer, Token>>(std::move(writer), prepared),
               .committer = prepared,
               .states = detail::own_states<Writer>()};
      logic.states.push_back({detail::StateKind::commits, schema_of<Token>});
    }
    return Sink(node().sink("Two-phase", site, std::move(logic)));
  }

  /// Writes each record as a line of standard output, at once.
  Sink print(Site site = Site::current()) const { return Sink(node().print(site, detail::line_format<T>())); }

  /// Writes each record as a line, in `part-*` files, exactly once. The folder must be new or empty, unless the job is
  /// resumed. docs/checkpoints.md says when the files appear. `_SUCCESS` follows when the job has ended well.
  Sink write_text(const std::string& folder, const RollOptions& roll = {}, Site site = Site::current()) const {
    return Sink(node().write("Text files", site, folder, detail::line_format<T>(), "", roll));
  }

  /// Likewise, with a column for each field.
  Sink write_csv(const std::string& folder, CsvOptions options = {}, const RollOptions& roll = {},
                 Site site = Site::current()) const {
    if constexpr (detail::require_csv_row<T>()) {
      return Sink(node().write("CSV files", site, folder, detail::csv_format<T>(options),
                               detail::csv_header(schema_of<T>(), options), roll));
    } else {
      return Sink(node());
    }
  }

  /// Executes the job, and returns this stream's records as one subtask received them.
  std::vector<T> collect(Site site = Site::current()) const {
    return detail::to_vector<T>(node().collect(site, detail::record_type<T>()));
  }

  /// Executes the job, which must be bounded, and keeps this stream's records as a dataset with no lineage.
  [[nodiscard]] Dataset<T> to_dataset(Site site = Site::current()) const {
    return Dataset<T>(node().to_dataset(site, detail::record_type<T>()));
  }

 private:
  template <class Step, class Function>
  auto apply(std::string name, Function function, Site site) const {
    using Out = detail::Planned<Step, T, Function>::Out;
    detail::Logic logic{.make = detail::transform<Step, T>(std::move(function)),
                        .type = detail::record_type<Out>(),
                        .states = detail::own_states<Function>()};
    return detail::results_of<Function, T, Out>(node().apply(std::move(name), site, std::move(logic)), site);
  }

  template <class Second>
  SharingStream<T, Second> sharing(detail::StreamNode updates, Second second, bool loads_first) const {
    return {node(), std::move(updates), std::move(second), loads_first};
  }

  Stream route(plan::Partitioning partitioning, Site site) const {
    return Stream(node().partition(partitioning, site));
  }
};

/// The records of all, in one step. There must be at least one.
template <class T>
[[nodiscard]] Stream<T> union_of(const std::vector<Stream<T>>& streams, detail::Site site = detail::Site::current()) {
  if (streams.empty()) throw Error("union_of needs at least one Stream");
  std::vector<detail::StreamNode> others;
  for (const Stream<T>& other : std::span(streams).subspan(1)) others.push_back(other.node());
  return Stream<T>(streams.front().node().unite(others, site));
}

}  // namespace weir
