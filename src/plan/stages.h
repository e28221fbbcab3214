#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "plan/lineage.h"

namespace weir::plan {

/// A shuffle belongs to the dependency that reads it, not to the RDD that is shuffled.
struct Shuffle {
  const Rdd* reader;
  int input;

  const Dependency& dependency() const { return reader->dependencies[input]; }
  bool operator<(const Shuffle& other) const {
    return std::pair(reader->id, input) < std::pair(other.reader->id, other.input);
  }
};

struct Stage {
  int id;

  /// The RDD whose partitions the stage's tasks compute.
  const Rdd* last;

  /// `last` and all that it reaches through narrow dependencies, by id.
  std::vector<const Rdd*> rdds;

  /// The shuffle that it writes. Empty for the result stage.
  std::optional<Shuffle> feeds;

  std::vector<int> parents;

  /// How many of its partitions the job needs.
  int tasks = last->partitions;

  /// Set by whoever knows that an earlier job has left all that this one needs of it.
  bool skipped = false;
};

/// Points into a lineage, which must outlive it.
struct StageGraph {
  /// By id. Parents come before their children, and the result stage last.
  std::vector<Stage> stages;
  std::map<Shuffle, int> stage_writing;
};

/// The state of the walk that collects one stage.
struct StageWalk {
  std::vector<const Rdd*> waiting_for_visit;
  std::set<int> visited;
  std::vector<Shuffle> parents;
};

/// Sees each step of `cut_stages`, just after it is taken.
class StageObserver {
 public:
  virtual void started(const StageWalk& walk) = 0;
  virtual void popped(const StageWalk& walk, const Rdd& rdd, bool seen_before) = 0;
  virtual void followed(const StageWalk& walk, const Dependency& dependency) = 0;
  virtual void created(const Stage& stage) = 0;

 protected:
  ~StageObserver() = default;
};

/// Cuts the lineage of `result` at its shuffles.
StageGraph cut_stages(const Rdd& result, StageObserver* observer = nullptr);

}  // namespace weir::plan
