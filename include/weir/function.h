#pragma once

#include <cmath>
#include <concepts>
#include <string>
#include <utility>

#include "weir/error.h"
#include "weir/task_info.h"

namespace weir {

/// Every task runs its own copy of a function. A function object may also have `open(const TaskInfo&)`, which runs
/// before its first record, and `close()`, which runs after its last if the job has not failed.
///
/// `PerTask` has each task build its function instead, so that it need not be copyable.
template <class Factory>
struct PerTask {
  Factory make;
};

/// `make` takes a `const TaskInfo&` or nothing, and is called on the task's thread.
template <std::copy_constructible Factory>
PerTask<Factory> per_task(Factory make) {
  return {std::move(make)};
}

template <class State, class Function>
struct WithState {
  Function function;
};

/// Gives a function on a `KeyedStream` a `State&` after its record: the state of that record's key, which starts
/// value-initialised.
template <std::default_initializable State, class Function>
WithState<State, Function> with_state(Function function) {
  return {std::move(function)};
}

template <class Function>
struct Catching {
  Function function;
  double max_rate;
};

/// A record whose function threw, and the exception's message.
template <class T>
struct Failed {
  T record;
  std::string error;
};

/// What `map`, `filter` and `flat_map` return for a function under `catching`.
template <class Results, class Failures>
struct Caught {
  Results results;
  Failures failures;
};

/// Sets a record aside if `function` throws for it. The job fails once more than `max_rate` (from 0 to 1) of a task's
/// recent records have, counting at least a thousand.
template <class Function>
Catching<Function> catching(Function function, double max_rate) {
  if (std::isnan(max_rate) || max_rate < 0 || max_rate > 1) throw Error("the failure rate of catching is from 0 to 1");
  return {std::move(function), max_rate};
}

template <class Function>
struct Mergeable {
  Function function;
};

/// Declares that a window's `reduce` function is associative and commutative.
template <class Function>
Mergeable<Function> mergeable(Function function) {
  return {std::move(function)};
}

}  // namespace weir
