#pragma once

#include "weir/detail/runtime/logic.h"

/// Operators that are made of others.
namespace weir::detail {

/// Gives each port to an operator of its own. Only the first may have state.
OperatorFactory side_by_side(OperatorFactory first, OperatorFactory second);

/// Keeps what comes to the first port, on disk if need be, until the second has ended.
OperatorFactory second_first(OperatorFactory make, const RecordType* first_type);

/// Emits an operator's side output in place of its main one.
OperatorFactory side_only(OperatorFactory make);

}  // namespace weir::detail
