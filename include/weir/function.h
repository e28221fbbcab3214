#pragma once

#include <concepts>
#include <utility>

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

}  // namespace weir
