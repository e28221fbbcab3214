#include "base/machine.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

namespace weir::detail {
namespace {

/// The first two numbers of a file. A missing one, "max" and -1 all mean no limit, and give 0.
std::pair<long, long> read_numbers(const std::string& path) {
  long first = 0;
  long second = 0;
  std::ifstream(path) >> first >> second;
  return {std::max(first, 0L), second};
}

void limit_memory(MachineLimits& limits, long bytes) {
  if (bytes > 0) limits.memory = std::min<std::size_t>(limits.memory, bytes);
}

void limit_cores(MachineLimits& limits, long quota, long period) {
  if (quota > 0 && period > 0)
    limits.cores = static_cast<int>(std::min<long>(limits.cores, (quota + period - 1) / period));
}

void apply_cgroup(MachineLimits& limits, const std::string& controllers, const std::string& folder) {
  const auto has = [&](const std::string& name) { return (',' + controllers + ',').contains(',' + name + ','); };
  if (controllers.empty()) {
    limit_memory(limits, read_numbers(folder + "/memory.max").first);
    const auto [quota, period] = read_numbers(folder + "/cpu.max");
    limit_cores(limits, quota, period);
  }
  if (has("memory")) limit_memory(limits, read_numbers(folder + "/memory.limit_in_bytes").first);
  if (has("cpu")) {
    limit_cores(limits, read_numbers(folder + "/cpu.cfs_quota_us").first,
                read_numbers(folder + "/cpu.cfs_period_us").first);
  }
}

int usable_cores() {
  cpu_set_t cores;
  return ::sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores)
                                                           : static_cast<int>(::sysconf(_SC_NPROCESSORS_ONLN));
}

}  // namespace

MachineLimits machine_limits(const std::string& root) {
  MachineLimits limits{usable_cores(), static_cast<std::size_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE))};
  std::ifstream membership(root + "/proc/self/cgroup");
  std::string id;
  std::string controllers;
  std::string path;
  while (std::getline(membership, id, ':') && std::getline(membership, controllers, ':') &&
         std::getline(membership, path)) {
    // Any ancestor may set a limit, and a container sees its own group at the top.
    std::string mount = root + "/sys/fs/cgroup/";
    mount += controllers;
    for (;; path.resize(path.rfind('/'))) {
      apply_cgroup(limits, controllers, mount + path);
      if (!path.contains('/')) break;
    }
  }
  return limits;
}

}  // namespace weir::detail
