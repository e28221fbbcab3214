#pragma once

#include <array>

#include "weir/detail/runtime/logic.h"

namespace weir::detail {

/// An input of a keyed operator. `keys` is null for one that is broadcast.
struct KeyedInput {
  const RecordType* type = nullptr;
  const Logic* keys = nullptr;
};

/// For batch mode: feeds a `KeyByKey` operator its input in order of key and then of timestamp, as Flink does. What is
/// broadcast comes first.
OperatorFactory key_by_key(OperatorFactory make, std::array<KeyedInput, 2> inputs);

}  // namespace weir::detail
