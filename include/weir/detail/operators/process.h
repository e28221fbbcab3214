#pragma once

#include <memory>
#include <utility>

#include "weir/detail/operators/keyed_operator.h"
#include "weir/timers.h"

namespace weir {

/// The `Emitter` of a keyed process function, which also knows the key at hand and has its timers.
template <class Key, class T>
class KeyedEmitter : public Emitter<T>, public Timers {
 public:
  KeyedEmitter(detail::OutputBuffer<detail::Owned<T>>& buffer, const Key& key, detail::TimerSets& timers)
      : Emitter<T>(buffer), Timers(timers), key_(key) {}

  const Key& key() const { return key_; }

 private:
  const Key& key_;
};

namespace detail {

/// Stands for an `on_timer` function that was not given.
struct NoTimers {
  [[noreturn]] void operator()(auto&&...) const {
    throw Error("a timer has come due, but process has no function for timers");
  }
};

/// What a keyed process function has on its second port: nothing, keyed records, or updates to a value for all keys.
struct NoSecond {};

template <class Key, class In, class Given>
struct KeyedSecond {
  KeyFinderFactory<Key, In> make_finder;
  Given function;
};

template <class Value, class In, class Given>
struct SharedSecond {
  using Shared = Value;
  Given update;
};

/// One task's copy of one of those.
template <class Second>
struct SecondPort {
  SecondPort(const Second&, const Placement&) {}
};

template <class Key, class In, class Given>
struct SecondPort<KeyedSecond<Key, In, Given>> {
  SecondPort(const KeyedSecond<Key, In, Given>& given, const Placement& placement)
      : finder(given.make_finder()), function(given.function, placement.info) {}

  std::unique_ptr<KeyFinder<Key, In>> finder;
  UserFunction<Given> function;
};

template <class Value, class In, class Given>
struct SecondPort<SharedSecond<Value, In, Given>> {
  SecondPort(const SharedSecond<Value, In, Given>& given, const Placement& placement)
      : function(given.update, placement.info), memory(placement.task.budget, "broadcast state") {}

  void update(Batch& batch, Operator& caller) {
    const std::span<In> records = BatchOf<In>::from(batch).records();
    constexpr bool fits = Accepts<Instance<Given>, In, Value> && !copies_second<Instance<Given>>;
    static_assert(fits, "the update of a broadcast value or side input is a function of a record and a Value&");
    if constexpr (fits) {
      caller.for_each_row(records.size(), [&](std::size_t row) {
        std::invoke(*function, static_cast<Offer<Instance<Given>, In, Value>>(records[row]), shared);
      });
    }
    // Measured each time the updates have grown by an eighth, since that walks the whole value.
    updates += records.size();
    saved = false;
    if (updates < next_measure) return;
    next_measure = updates + std::min(updates / 8, memory.bytes() / 16);
    memory.require(heap_bytes(shared));
  }

  static StateSpec spec() { return {StateKind::broadcast, schema_of<Value>}; }

  /// At a barrier all subtasks have had the same updates, so one saves for all.
  [[gnu::cold]] void snapshot(const Operator& owner, SnapshotScope scope) {
    if (owner.task().info.index == 0 && (!std::exchange(saved, true) || scope == SnapshotScope::all))
      owner.journal()->keep(StateKind::broadcast, {{encode(shared)}});
  }

  [[gnu::cold]] void restore(const Operator& owner) {
    for (const StatePiece& piece : owner.journal()->all(StateKind::broadcast)) shared = decode<Value>(piece.bytes);
    memory.require(heap_bytes(shared));
  }

  UserFunction<Given> function;
  bool saved = false;
  Value shared{};
  Reservation memory;
  std::size_t updates = 0;
  std::size_t next_measure = 0;
};

template <class State>
struct WithTimers {
  State value{};
  TimerSets timers{};
};

template <class Key, class In, class State, class Emitted, class OnRecord, class OnTimer, class Second>
class KeyedProcess final : public KeyedOperator<KeyedProcess<Key, In, State, Emitted, OnRecord, OnTimer, Second>, Key,
                                                WithTimers<State>, Owned<Emitted>> {
 public:
  using Entry = KeyedProcess::KeyedOperator::Entry;

  KeyedProcess(const Placement& placement, const KeyFinderFactory<Key, In>& make_finder, const OnRecord& on_record,
               const OnTimer& on_timer, const Second& second)
      : KeyedProcess::KeyedOperator(placement),
        finder_(make_finder()),
        on_record_(on_record, placement.info),
        on_timer_(on_timer, placement.info),
        second_(second, placement) {}

  void push(int port, Batch& batch) override {
    this->catch_up();
    if (port == 0) {
      take(batch, *finder_, *on_record_);
    } else if constexpr (is_instance<Second, KeyedSecond>) {
      take(batch, *second_.finder, *second_.function);
    } else if constexpr (is_instance<Second, SharedSecond>) {
      second_.update(batch, *this);
    }
  }

  static std::vector<StateSpec> states() {
    std::vector<StateSpec> all = KeyedProcess::KeyedOperator::states("state.value");
    if constexpr (is_instance<Second, SharedSecond>) all.push_back(SecondPort<Second>::spec());
    return all;
  }

  void snapshot(const Barrier& barrier) override {
    TimedOperator::snapshot(barrier);
    if constexpr (is_instance<Second, SharedSecond>) second_.snapshot(*this, barrier.scope);
  }

  void restore() override {
    TimedOperator::restore();
    if constexpr (is_instance<Second, SharedSecond>) second_.restore(*this);
  }

  /// In batch mode a key's timers fire after all its records, as in Flink.
  void reach(Time) override {}

  void on_wake(Entry& entry, Time time, TimeDomain domain) {
    TimerSet& timers = entry.second.state.timers[std::to_underlying(domain)];
    if (timers.empty() || timers.first() > time) return rearm(entry);
    const Time due = timers.first();
    timers.erase(due);

    Timer timer{from_millis(due), domain};
    call(*on_timer_, entry, timer, domain == TimeDomain::event ? due : earliest);
  }

  bool is_spent(WithTimers<State>& state) {
    return upkeep_.is_blank(state.value) && state.timers[0].empty() && state.timers[1].empty();
  }

 private:
  static_assert(refuse_own_state<OnRecord, OnTimer>());

  template <class Record>
  void take(Batch& batch, KeyFinder<Key, Record>& finder, auto& function) {
    this->for_each_record(batch, finder,
                          [&, this](Entry& entry, Record& record, Time time) { call(function, entry, record, time); });
  }

  template <class Function, class Record>
  void call(Function& function, Entry& entry, Record& record, Time time) {
    auto& [state, timers] = entry.second.state;
    upkeep_.refresh(state);
    this->out_.set_time(time);
    // Once the input has ended, changes to processing-time timers are ignored, so that none can go on for ever.
    TimerSet pending = this->is_closing() ? std::exchange(timers[1], {}) : TimerSet();
    KeyedEmitter<Key, Emitted> out(this->out_, entry.first, timers);
    const auto invoke = [&]<class... Arguments>(Arguments&... arguments) {
      constexpr bool fits = Accepts<Function, Record, Arguments...>;
      static_assert(fits,
                    "process needs functions of a record (or a weir::Timer), any State&, any broadcast value, and a "
                    "weir::KeyedEmitter<Key, Out>&");
      static_assert(std::same_as<State, Nothing> || !copies_second<Function>,
                    "take the state by reference, or changes to it are lost");
      if constexpr (fits) function(static_cast<Offer<Function, Record, Arguments...>>(record), arguments...);
    };
    const auto with_rest = [&](auto&... own) {
      if constexpr (is_instance<Second, SharedSecond>) {
        invoke(own..., std::as_const(second_.shared), out);
      } else {
        invoke(own..., out);
      }
    };
    if constexpr (std::same_as<State, Nothing>) {
      with_rest();
    } else {
      with_rest(state);
    }
    if (this->is_closing()) timers[1] = std::move(pending);
    rearm(entry);
  }

  void rearm(Entry& entry) {
    for (const TimeDomain domain : {TimeDomain::event, TimeDomain::processing}) {
      const TimerSet& timers = entry.second.state.timers[std::to_underlying(domain)];
      if (!timers.empty()) this->wake_at(entry, timers.first(), domain);
    }
  }

  void close() override {
    on_record_.close();
    on_timer_.close();
    if constexpr (!std::same_as<Second, NoSecond>) second_.function.close();
  }

  std::unique_ptr<KeyFinder<Key, In>> finder_;
  UserFunction<OnRecord> on_record_;
  UserFunction<OnTimer> on_timer_;
  SecondPort<Second> second_;
  StateUpkeep<State> upkeep_{this->task().recently};
};

/// A step whose function also gets a value that the second port updates.
template <class Step, class In, class Out, class Given, class Second>
class SharingTransform final : public StepOperator<Step, Out, Given> {
 public:
  SharingTransform(const Placement& placement, const Given& given, const Second& second)
      : StepOperator<Step, Out, Given>(placement, given), second_(second, placement) {}

  void push(int port, Batch& batch) override {
    if (port == 1) return second_.update(batch, *this);
    this->run(BatchOf<In>::from(batch).records(), batch.times,
              [this](std::size_t) -> const auto& { return second_.shared; });
  }

  void end_port(int port) override {
    if (port == 1) second_.function.close();
  }

  static std::vector<StateSpec> states() { return {SecondPort<Second>::spec()}; }
  void snapshot(const Barrier& barrier) override { second_.snapshot(*this, barrier.scope); }
  void restore() override { second_.restore(*this); }

 private:
  static_assert(refuse_own_state<Given>());

  SecondPort<Second> second_;
};

template <class T>
struct Reduced {
  std::optional<T> total{};
  Time time = earliest;
};

/// Emits a key's total after each of its records, or in batch mode only after the last, as Flink does.
template <class Key, class T, class Given>
class RollingReduce final : public KeyedOperator<RollingReduce<Key, T, Given>, Key, Reduced<T>, T> {
 public:
  using Entry = RollingReduce::KeyedOperator::Entry;

  RollingReduce(const Placement& placement, const KeyFinderFactory<Key, T>& make_finder, const Given& given)
      : RollingReduce::KeyedOperator(placement), finder_(make_finder()), function_(given, placement.info) {}

  void push(int, Batch& batch) override {
    this->catch_up();
    this->for_each_record(batch, *finder_, [this, last_only = this->task().batch](Entry& entry, T& record, Time time) {
      Reduced<T>& reduced = entry.second.state;
      reduced.total ? fold_into(*function_, *reduced.total, record) : void(reduced.total = std::move(record));
      reduced.time = time;
      last_only ? this->wake_at(entry, latest) : on_wake(entry, time, TimeDomain::event);
    });
  }

  void on_wake(Entry& entry, Time, TimeDomain) {
    this->out_.set_time(entry.second.state.time);
    this->out_.add(*entry.second.state.total);
  }

  static bool is_spent(const Reduced<T>&) { return false; }

 private:
  void close() override { function_.close(); }

  std::unique_ptr<KeyFinder<Key, T>> finder_;
  UserFunction<Given> function_;
};

}  // namespace detail
}  // namespace weir
