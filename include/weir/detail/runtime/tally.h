#pragma once

#include <memory>
#include <utility>
#include <vector>

namespace weir::detail {

/// A computation that may be repeated: one part of one partition of an RDD's step. Step 0 is never repeated.
struct TallyKey {
  long step = 0;
  int partition = 0;
  int part = 0;
  int parts = 1;
};

/// What one operator of a running task has added to one accumulator. It counts only if the task succeeds.
class Tally {
 public:
  explicit Tally(const void* accumulator) : accumulator(accumulator) {}
  virtual ~Tally() = default;

  /// `whole` is false if the task stopped early, having enough.
  virtual void commit(const TallyKey& key, bool whole) = 0;

  const void* const accumulator;
};

using Tallies = std::vector<std::unique_ptr<Tally>>;

/// Those of the operator that this thread is running, if any.
inline thread_local Tallies* current_tallies = nullptr;

class TallyScope {
 public:
  explicit TallyScope(Tallies& tallies) : outer_(std::exchange(current_tallies, &tallies)) {}
  TallyScope(const TallyScope&) = delete;
  ~TallyScope() { current_tallies = outer_; }

 private:
  Tallies* outer_;
};

}  // namespace weir::detail
