#pragma once

#include <span>

#include "weir/detail/operators/failure_limit.h"
#include "weir/detail/operators/steps.h"
#include "weir/detail/operators/wide.h"
#include "weir/detail/runtime/logic.h"

namespace weir::detail {

template <class Given>
using OwnState = Owned<decltype(std::declval<Instance<Given>&>().snapshot())>;

/// What a `StepOperator` with this function keeps.
template <class Given>
std::vector<StateSpec> own_states() {
  if constexpr (!is_instance<Given, WithState> && std::copy_constructible<Given>) {
    if constexpr (HasOwnState<Given>) {
      static_assert(
          requires(Instance<Given>& function) { function.restore(std::vector<OwnState<Given>>()); },
          "a function with snapshot() needs restore(std::vector<State>) too");
      return {{StateKind::own, schema_of<OwnState<Given>>}};
    }
  }
  return {};
}

/// An operator that deals with each record in turn, and has emitted all that it made of a batch when `push` returns.
template <class Step, class Out, class Given>
class StepOperator : public Operator {
 public:
  StepOperator(const Placement& placement, const Given& given)
      : Operator(placement), function_(given, placement.info), out_(*this) {
    out_.follow(provenance_);
    if constexpr (catches) failures_ = FailureLimit(given.max_rate);
  }

  void finish() final {
    out_.close();
    function_.close();
  }

  void snapshot(const Barrier&) override {
    if constexpr (HasOwnState<Given>)
      journal()->keep(StateKind::own, {{encode<OwnState<Given>>(function().snapshot())}});
  }

  void restore() override {
    if constexpr (HasOwnState<Given>) {
      if (!journal()->has_saved(StateKind::own)) return;
      std::vector<OwnState<Given>> states;
      for (const StatePiece& piece : journal()->share(StateKind::own))
        states.push_back(decode<OwnState<Given>>(piece.bytes));
      function().restore(std::move(states));
    }
  }

  void trace(Origin& origin) final {
    if (origin.row) origin.row = first_row() + provenance_.row_of(out_.drained() + *origin.row);
  }

 protected:
  /// `state_at(row)` gives the function's further arguments.
  template <class In, class... StateAt>
  void run(std::span<In> records, std::span<const Time> times, StateAt... state_at) {
    provenance_.start(times, out_.added(), one_to_one);
    try {
      run_wide_for<std::conditional_t<one_to_one, In, void>>([&, this] {
        for_each_row(records.size(), [&, this](std::size_t row) {
          if constexpr (!one_to_one) provenance_.next_row(out_.added());
          if constexpr (catches) {
            attempt(records[row], state_at(row)...);
          } else {
            Offered<In> record = records[row];
            Step::apply(*function_, out_, record, state_at(row)...);
          }
          out_.check_in();
        });
      });
    } catch (...) {
      // The records before the bad one go first, as they would one by one: `take` may need no more.
      out_.drain();
      throw;
    }
    out_.drain();
  }

  Instance<Given>& function() { return *function_; }

 private:
  static constexpr bool catches = is_instance<Given, Catching>;
  static constexpr bool one_to_one = Step::one_to_one && !catches;

  /// A failure downstream that passes through here ends the task all the same.
  template <class In>
  void attempt(const In& original, auto&... state) {
    failures_.count_record();
    In record = original;
    try {
      Step::apply(*function_, out_, record, state...);
    } catch (...) {
      out_.template add_to_side<Failed<In>>(failures_tag, Failed<In>{original, failures_.excuse(*this)});
    }
  }

  UserFunction<Given> function_;
  OutputBuffer<Out> out_;
  Provenance provenance_;
  FailureLimit failures_{0};
};

/// `map`, `filter`, `flat_map` and `sink`, for both APIs.
template <class Step, class In, class Out, class Given>
class Transform final : public StepOperator<Step, Out, Given> {
 public:
  using StepOperator<Step, Out, Given>::StepOperator;

  void push(int, Batch& batch) override { this->run(BatchOf<In>::from(batch).records(), batch.times); }
  bool only_reads() const override { return offered_as_copy<In>; }
};

template <class Step, class Given, class In, class... State>
consteval auto checked_result() {
  if constexpr (is_instance<Given, WithState>) {
    static_assert(false, "with_state needs a key: call key_by just before this operator");
  } else if constexpr (require_copyable<Given>()) {
    return Step::template result<Instance<Given>, In, State...>();
  }
}

/// The logic of a step, and the type of its elements.
template <class Step, class In, class Given, class... State>
struct Planned {
  using Checked = decltype(checked_result<Step, Given, In, State...>());
  static constexpr bool valid = !std::is_void_v<Checked>;
  using Out = std::conditional_t<valid, Checked, std::type_identity<Nothing>>::type;
};

template <class Step, class In, class Given>
OperatorFactory transform(Given given) {
  using Plan = Planned<Step, In, Given>;
  if constexpr (Plan::valid) {
    return factory<Transform<Step, In, typename Plan::Out, Given>>(std::move(given));
  } else {
    return {};
  }
}

/// A function that knows nothing of its task can be given any share of a partition.
template <class Step, class In, class Given>
Logic step_logic(Given given) {
  constexpr bool divisible =
      !is_instance<Given, PerTask> && !is_instance<Given, Catching> && !requires { &Given::open; };
  return {.make = transform<Step, In>(std::move(given)), .divisible = {divisible}};
}

}  // namespace weir::detail
