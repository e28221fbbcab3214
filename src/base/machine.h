#pragma once

#include <cstddef>
#include <string>

namespace weir::detail {

struct MachineLimits {
  int cores;
  std::size_t memory;
};

/// What this process may use: the machine's cores and memory, cut down by its affinity and by every cgroup (v1 or v2)
/// that it is in. `/proc` and `/sys` are looked for under `root`.
MachineLimits machine_limits(const std::string& root = "");

}  // namespace weir::detail
