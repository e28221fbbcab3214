#pragma once

#include <string>
#include <utility>
#include <vector>

#include "weir/detail/csv/write.h"
#include "weir/detail/operators/keyed.h"
#include "weir/detail/operators/transform.h"
#include "weir/detail/runtime/record_type.h"
#include "weir/detail/stream_node.h"
#include "weir/rows.h"

namespace weir {

/// The settings of a source, operator or sink. Each changes the one that this handle stands for, and returns the
/// handle.
class Configurable {
 public:
  explicit Configurable(detail::StreamNode node) : node_(std::move(node)) {}

  /// Names it in plans and errors.
  auto name(this auto self, std::string name) {
    self.node().set_name(std::move(name));
    return self;
  }

  /// The identity of its state. Without one, state goes by its name, and else by its kind and order.
  auto uid(this auto self, std::string uid) {
    self.node().set_uid(std::move(uid));
    return self;
  }

  auto parallelism(this auto self, int parallelism) {
    self.node().set_parallelism(parallelism);
    return self;
  }

  /// The number of key groups, from 1 to 32,768.
  auto max_parallelism(this auto self, int max_parallelism) {
    self.node().set_max_parallelism(max_parallelism);
    return self;
  }

  /// Operators in different groups are not chained. Those downstream inherit the group.
  auto slot_sharing_group(this auto self, std::string group) {
    self.node().set_slot_sharing_group(std::move(group));
    return self;
  }

  /// Keeps it out of its input's chain.
  auto start_new_chain(this auto self) {
    self.node().set_chaining(plan::Chaining::starts_chain);
    return self;
  }

  /// Keeps it out of every chain.
  auto disable_chaining(this auto self) {
    self.node().set_chaining(plan::Chaining::never);
    return self;
  }

 protected:
  const detail::StreamNode& node() const { return node_; }

 private:
  detail::StreamNode node_;
};

class Sink : public Configurable {
 public:
  using Configurable::Configurable;
};

template <class Key, class T>
class KeyedStream;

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

  /// The records of both, interleaved as they arrive.
  [[nodiscard]] Stream union_with(const Stream& other, Site site = Site::current()) const {
    return Stream(node().unite(other.node(), site));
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
    return Sink(node().sink("Function", site, {.make = detail::transform<detail::SinkStep, T>(std::move(function))}));
  }

  /// Writes each record as a line of standard output, at once.
  Sink print(Site site = Site::current()) const { return Sink(node().print(site, detail::line_format<T>())); }

  /// Writes each record as a line, in one `part-*` file per subtask. The folder must be new or empty. The files appear,
  /// and then `_SUCCESS`, when the job has ended well; one that fails or is cancelled leaves nothing.
  Sink write_text(const std::string& folder, Site site = Site::current()) const {
    return Sink(node().write("Text files", site, folder, detail::line_format<T>()));
  }

  /// Likewise, with a column for each field.
  Sink write_csv(const std::string& folder, CsvOptions options = {}, Site site = Site::current()) const {
    if constexpr (detail::require_csv_row<T>()) {
      return Sink(node().write("CSV files", site, folder, detail::csv_format<T>(options),
                               detail::csv_header(schema_of<T>(), options)));
    } else {
      return Sink(node());
    }
  }

  /// Executes the job, and returns this stream's records as one subtask received them.
  std::vector<T> collect(Site site = Site::current()) const {
    return detail::to_vector<T>(node().collect(site, detail::record_type<T>()));
  }

 private:
  template <class Step, class Function>
  auto apply(std::string name, Function function, Site site) const {
    using Out = detail::Planned<Step, T, Function>::Out;
    detail::Logic logic{.make = detail::transform<Step, T>(std::move(function)), .type = detail::record_type<Out>()};
    return Stream<Out>(node().apply(std::move(name), site, std::move(logic), false));
  }

  Stream route(plan::Partitioning partitioning, Site site) const {
    return Stream(node().partition(partitioning, site));
  }
};

/// A stream after `key_by`. Its operators also take functions `with_state`.
template <class Key, class T>
class KeyedStream : public Stream<T> {
 public:
  using Site = detail::Site;
  using Stream<T>::map;
  using Stream<T>::filter;
  using Stream<T>::flat_map;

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

 private:
  template <class Step, class State, class Function>
  auto apply(std::string name, WithState<State, Function> given, Site site) const {
    using Plan = detail::Planned<Step, T, Function, State>;
    using Out = Plan::Out;
    detail::Logic logic{.type = detail::record_type<Out>()};
    if constexpr (Plan::valid && detail::require_encodable<State>()) {
      using Operator = detail::KeyedTransform<Step, T, Out, Function, Key, State>;
      logic.make = detail::factory<Operator>(std::move(given.function), make_finder_);
    }
    return Stream<Out>(this->node().apply(std::move(name), site, std::move(logic), true));
  }

  detail::KeyFinderFactory<Key, T> make_finder_;
};

}  // namespace weir
