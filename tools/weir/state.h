#pragma once

#include <optional>
#include <string>

namespace weir::tool {

struct StateRequest {
  std::string path;
  bool entries = false;
  std::optional<std::string> operator_id;
};

/// Prints to standard output.
void show_state(const StateRequest& request);

}  // namespace weir::tool
