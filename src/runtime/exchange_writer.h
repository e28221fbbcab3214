#pragma once

#include "plan/execution_graph.h"
#include "weir/detail/runtime/logic.h"

namespace weir::detail {

/// How one subtask's records reach the targets of an exchange.
struct Route {
  int exchange;
  plan::Partitioning partitioning;
  plan::Span targets;
  const RecordType* type;

  /// For `hash`: what hashes the keys, and into how many groups they are cut.
  const Logic* keys = nullptr;
  int key_groups = 1;

  /// If set, it places each key in a run of `hashed_targets` targets, and the hash picks one of those.
  const Router* router = nullptr;
  int hashed_targets = 1;
};

/// The route of records that go back to the program.
Route result_route(const RecordType* type);

/// The operator that ends a task's side of an exchange: it sorts records into a batch per target, and sends full ones.
OperatorFactory exchange_writer(const Route& route);

}  // namespace weir::detail
