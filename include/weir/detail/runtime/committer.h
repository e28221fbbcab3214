#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "weir/detail/state/snapshot.h"

namespace weir::detail {

/// What a streaming job starts from, as one operator's committer sees it.
struct Recovery {
  std::uint64_t run = 0;
  /// Whether the job takes checkpoints, and so may be resumed.
  bool periodic = false;
  bool endless = false;

  /// Where each run whose output it continues was left.
  std::vector<CheckpointId> history{};

  /// Whether the operator has saved state, whether this run saved it, and whether nothing is left to do.
  bool restored = false;
  bool own = false;
  bool finished = false;

  /// Whether the user answers for output that cannot be found.
  bool forced = false;

  /// Saved tokens, which `publish` will get.
  std::vector<std::string> commits{};
  std::vector<std::string> drafts{};
};

/// The driver's side of a sink whose output must appear whole or not at all, or of a source that holds something for a
/// run.
class Committer {
 public:
  virtual ~Committer() = default;

  /// Before any task runs.
  virtual void prepare() = 0;

  /// After every task has succeeded.
  virtual void commit() = 0;

  /// After a failure, also of `commit` or of another sink's, or a suspension. Takes back what this run wrote, except
  /// what a checkpoint may hold.
  virtual void abort() = 0;

  // Only in streaming mode, and for an operator with state. A token is a piece of its commits or drafts.
  using Tokens = std::span<const std::string>;

  /// Before `prepare`.
  virtual void continue_from(const Recovery&) {}

  /// Makes the output durable, before the checkpoint that names it is.
  virtual void secure(Tokens) {}

  /// Makes it visible, once the checkpoint is durable. After a restore, the same tokens come again.
  virtual void publish(Tokens, CheckpointId) {}

  /// For commits that no checkpoint will hold.
  virtual void discard(Tokens) {}
};

}  // namespace weir::detail
