#pragma once

#include <functional>
#include <iterator>
#include <tuple>
#include <type_traits>

#include "weir/detail/operators/user_function.h"
#include "weir/emitter.h"

/// A step is what one kind of operator does with one record. `Result<Function, In, State...>()` names the element type
/// that it makes, or fails to compile in one sentence. `State` is there only on a keyed stream.
namespace weir::detail {

/// The element type of a sink, and of an operator whose function was rejected.
struct Nothing {};

struct MapStep {
  static constexpr bool one_to_one = true;

  template <class Function, class In, class... State>
  static consteval auto result() {
    constexpr bool fits =
        requires { requires Accepts<Function, In, State...> && !std::is_void_v<ResultOf<Function, In, State...>>; };
    static_assert(fits,
                  "map needs a function that takes one element (and its state, under with_state) and returns one");
    if constexpr (fits) return std::type_identity<Owned<ResultOf<Function, In, State...>>>{};
  }

  template <class Out>
  static void apply(auto& function, OutputBuffer<Out>& out, auto& record, auto&... state) {
    BatchOf<Out>& batch = out.with_room();
    call_then(function, [&]<class Value>(Value&& value) { batch.add(std::forward<Value>(value)); }, record, state...);
  }
};

struct FilterStep {
  static constexpr bool one_to_one = false;

  template <class Function, class In, class... State>
  static consteval auto result() {
    constexpr bool fits = std::predicate<Function&, const In&, State&...>;
    static_assert(
        fits, "filter needs a function that takes a const element (and its state, under with_state) and returns bool");
    if constexpr (fits) return std::type_identity<In>{};
  }

  template <class Out>
  static void apply(auto& function, OutputBuffer<Out>& out, Out& record, auto&... state) {
    if (std::invoke(function, std::as_const(record), state...)) out.add(std::move(record));
  }
};

template <class Parameter>
struct EmittedBy {};
template <class T>
struct EmittedBy<Emitter<T>&> {
  using type = T;
};
template <class Result, class... Parameters>
struct EmittedBy<std::function<Result(Parameters...)>>
    : EmittedBy<std::tuple_element_t<sizeof...(Parameters), std::tuple<void, Parameters...>>> {};

/// `Stated` is what the user says the function emits, or void to read it from its `Emitter` parameter or its range.
template <class Stated>
struct FlatMapStep {
  static constexpr bool one_to_one = false;

  template <class Function>
  static consteval auto emitted() {
    if constexpr (!std::is_void_v<Stated>) {
      return std::type_identity<Stated>{};
    } else if constexpr (requires { typename EmittedBy<decltype(std::function(std::declval<Function>()))>::type; }) {
      return EmittedBy<decltype(std::function(std::declval<Function>()))>{};
    }
  }

  template <class Function>
  using Emitted = decltype(emitted<Function>())::type;

  template <class Function, class In, class... State>
  static constexpr bool takes_emitter =
      requires { requires Accepts<Function, In, State..., Emitter<Emitted<Function>>>; };

  template <class Function, class In, class... State>
  static consteval auto result() {
    if constexpr (takes_emitter<Function, In, State...>) {
      return std::type_identity<Owned<Emitted<Function>>>{};
    } else if constexpr (requires { requires std::ranges::input_range<ResultOf<Function, In, State...>>; }) {
      using Item = std::ranges::range_value_t<ResultOf<Function, In, State...>>;
      return std::type_identity<Owned<std::conditional_t<std::is_void_v<Stated>, Item, Stated>>>{};
    } else {
      static_assert(false,
                    "flat_map needs a function that takes one element (and its state, under with_state) and either "
                    "returns a range or takes a weir::Emitter<T>& last; for an auto& emitter, write flat_map<T>");
    }
  }

  template <class Function, class Out, class In, class... State>
  static void apply(Function& function, OutputBuffer<Out>& out, In& record, State&... state) {
    if constexpr (takes_emitter<Function, In, State...>) {
      Emitter<Emitted<Function>> emitter(out);
      function(static_cast<Offer<Function, In, State..., decltype(emitter)>>(record), state..., emitter);
    } else {
      call_then(
          function, [&]<class Range>(Range&& range) { add_all(std::forward<Range>(range), out); }, record, state...);
    }
  }

 private:
  template <class Range, class Out>
  static void add_all(Range&& range, OutputBuffer<Out>& out) {
    // A container that was returned by value is ours to empty. A view may look at anything.
    constexpr bool ours = !std::is_lvalue_reference_v<Range> && Container<std::remove_cvref_t<Range>>;
    for (auto&& item : range) {
      out.add(static_cast<std::conditional_t<ours, std::remove_reference_t<decltype(item)>&&, decltype(item)>>(item));
      out.check_in();
    }
  }
};

/// The step for a function that either returns one record or takes an emitter, and the type of its elements.
template <class Stated, class Given, class First, class... Rest>
struct Finishing {
  static constexpr bool emits = FlatMapStep<Stated>::template takes_emitter<Instance<Given>, First, Rest...>;
  static constexpr bool valid =
      emits || requires { requires !std::is_void_v<ResultOf<Instance<Given>, First, Rest...>>; };
  using Step = std::conditional_t<emits, FlatMapStep<Stated>, MapStep>;

  static consteval auto result() {
    if constexpr (valid) {
      return Step::template result<Instance<Given>, First, Rest...>();
    } else {
      return std::type_identity<Nothing>{};
    }
  }
  using Out = decltype(result())::type;
};

struct SinkStep {
  static constexpr bool one_to_one = true;

  template <class Function, class In, class... State>
  static consteval auto result() {
    static_assert(Accepts<Function, In, State...>, "sink needs a function that takes one element");
    if constexpr (Accepts<Function, In, State...>) return std::type_identity<Nothing>{};
  }

  template <class Function, class In, class... State>
  static void apply(Function& function, OutputBuffer<Nothing>&, In& record, State&... state) {
    std::invoke(function, static_cast<Offer<Function, In, State...>>(record), state...);
  }
};

}  // namespace weir::detail
