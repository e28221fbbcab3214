#pragma once

#include <optional>
#include <string>
#include <vector>

namespace weir::plan {

/// What a stream operator asks of its plan.
struct Needs {
  /// An identity for its state.
  bool state = false;
  bool one_subtask = false;

  /// On all its inputs. It then has a side output for the late records of each, or none.
  bool event_time = false;
  std::vector<std::optional<std::string>> late_tags{};

  /// That all its inputs are bounded.
  bool end = false;

  /// That its second input is bounded, and is read before the first.
  bool second_first = false;

  /// Streaming mode, to load its state from a dataset.
  bool seed = false;
};

}  // namespace weir::plan
