#pragma once

#include <concepts>
#include <functional>
#include <type_traits>
#include <utility>

#include "weir/function.h"

namespace weir::detail {

template <class Function>
Function instantiate(const Function& function, const TaskInfo&) {
  return function;
}

template <class Factory>
auto instantiate(const PerTask<Factory>& factory, const TaskInfo& info) {
  Factory make = factory.make;
  if constexpr (std::invocable<Factory&, const TaskInfo&>) {
    return make(info);
  } else {
    return make();
  }
}

template <class Given>
auto instantiate(const Catching<Given>& catching, const TaskInfo& info) {
  return instantiate(catching.function, info);
}

/// What a task calls, given what the user passed.
template <class Given>
using Instance = decltype(instantiate(std::declval<const Given&>(), TaskInfo{}));

/// Records are offered as rvalues, so that a function may take them over, unless it asks for an lvalue.
template <class Function, class T, class... Rest>
using Offer = std::conditional_t<std::is_invocable_v<Function&, T&&, Rest&...>, T&&, T&>;

template <class Function, class T, class... Rest>
concept Accepts = std::is_invocable_v<Function&, Offer<Function, T, Rest...>, Rest&...>;

template <class Function, class T, class... Rest>
using ResultOf = std::invoke_result_t<Function&, Offer<Function, T, Rest...>, Rest&...>;

template <class Result, class First, class Second, class... Rest>
std::is_object<Second> second_is_copied(const std::function<Result(First, Second, Rest...)>*);

/// Whether its second parameter can be seen to be taken by value.
template <class Function>
concept copies_second =
    decltype(second_is_copied(static_cast<decltype(std::function(std::declval<Function>()))*>(nullptr)))::value;

/// Whether functions get a copy of each record, which costs nothing where they only read it, and spares a cache the
/// copying of whole batches.
template <class T>
inline constexpr bool offered_as_copy =
    std::is_trivially_copy_constructible_v<T> && std::is_trivially_move_constructible_v<T> &&
    std::is_trivially_destructible_v<T> && sizeof(T) <= 128;

template <class T>
using Offered = std::conditional_t<offered_as_copy<T>, T, T&>;

/// Calls the function and hands the result to `use` in one expression, so that a view which it returns of a
/// converted argument is still good.
template <class Function, class Use, class T, class... Rest>
void call_then(Function& function, Use use, T& record, Rest&... rest) {
  using Argument = Offer<Function, T, Rest...>;
  if constexpr (std::is_member_pointer_v<Function>) {
    use(std::invoke(function, static_cast<Argument>(record), rest...));
  } else {
    use(function(static_cast<Argument>(record), rest...));
  }
}

/// `function` returns the new total, or changes the one that it is given and returns nothing.
template <class Function, class Total, class T>
concept Folds = std::is_invocable_v<Function&, Total&, T&> || std::is_invocable_v<Function&, Total&, T&&> ||
                std::is_invocable_v<Function&, Total&&, T&&>;

template <class Function, class Total, class T>
void fold_into(Function& function, Total& total, T& record) {
  using First = std::conditional_t<std::is_invocable_v<Function&, Total&&, T&&>, Total&&, Total&>;
  using Second = std::conditional_t<std::is_invocable_v<Function&, First, T&&>, T&&, T&>;
  if constexpr (std::is_void_v<std::invoke_result_t<Function&, First, Second>>) {
    static_assert(std::is_member_pointer_v<Function> || std::is_lvalue_reference_v<First>,
                  "a function that folds must return the new total, or take the total by non-const reference");
    std::invoke(function, total, static_cast<Second>(record));
  } else {
    // Through a copy, because the function may return a reference to `total`, which must not be moved onto itself.
    total = static_cast<Total>(std::invoke(function, static_cast<First>(total), static_cast<Second>(record)));
  }
}

template <class Given>
concept HasOwnState = requires(Instance<Given>& function) { function.snapshot(); };

template <class... Given>
consteval bool refuse_own_state() {
  static_assert(!(HasOwnState<Given> || ...),
                "this operator does not save a function's snapshot(); keep that in its keyed or broadcast state");
  return true;
}

/// One task's copy of a user's function, opened.
template <class Given>
class UserFunction {
 public:
  UserFunction(const Given& given, const TaskInfo& info) : function_(instantiate(given, info)) {
    if constexpr (requires { function_.open(info); }) {
      function_.open(info);
    } else if constexpr (requires { function_.open(); }) {
      function_.open();
    }
  }

  Instance<Given>& operator*() { return function_; }

  void close() {
    if constexpr (requires { function_.close(); }) function_.close();
  }

 private:
  Instance<Given> function_;
};

template <class Given>
consteval bool require_copyable() {
  constexpr bool fits = std::copy_constructible<Given>;
  static_assert(fits,
                "each task needs its own copy of this function: make it copyable, or build it with weir::per_task");
  return fits;
}

}  // namespace weir::detail
