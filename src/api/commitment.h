#pragma once

#include <vector>

#include "weir/detail/runtime/logic.h"
#include "weir/options.h"

namespace weir::detail {

/// The driver's side of a job's sources and sinks, for one run. Unless it is committed, it takes back what they did.
class Commitment {
 public:
  Commitment(std::vector<Committer*> committers, const Logger& logger)
      : committers_(std::move(committers)), logger_(logger) {}
  Commitment(const Commitment&) = delete;
  ~Commitment();

  void prepare();
  void commit();

 private:
  std::vector<Committer*> committers_;
  const Logger& logger_;
};

}  // namespace weir::detail
