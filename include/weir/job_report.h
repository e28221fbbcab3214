#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace weir {

struct StageReport {
  int id;

  /// The RDD that its tasks compute, and all those in the stage.
  int last;
  std::vector<int> rdds;

  /// The RDD that reads its shuffle, and as which input. Empty for the result stage.
  std::optional<std::pair<int, int>> feeds;
  std::vector<int> parents;

  /// The partitions that the job needed of it.
  int tasks;

  /// 0 if the stage was skipped, because an earlier job had left its output. Above `tasks` after a retry, or if a large
  /// partition was shared out.
  int tasks_run;
};

/// What a `Dataset` job did.
struct JobReport {
  std::string name;
  std::vector<StageReport> stages;

  /// What the context wrote to disk meanwhile.
  std::size_t spilled_bytes;
};

}  // namespace weir
