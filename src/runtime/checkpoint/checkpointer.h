#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/scratch_files.h"
#include "runtime/checkpoint/compactor.h"
#include "runtime/checkpoint/control.h"
#include "runtime/checkpoint/start.h"
#include "runtime/checkpoint/subtask_journal.h"

namespace weir::detail {

/// Makes checkpoints of what a streaming job's subtasks give their journals, and commits their output. It knows nothing
/// of barriers' ways. Only the driver's thread calls it.
///
/// A job without a checkpoint folder gets a temporary one, for its savepoints.
class Checkpointer {
 public:
  /// Finds what the job starts from, and tells the committers.
  Checkpointer(std::vector<StatefulOperator> operators, const plan::StreamSettings& settings, bool endless,
               const Options& options, JobControl& control);
  Checkpointer(const Checkpointer&) = delete;

  /// Discards the commits that no checkpoint has.
  ~Checkpointer();

  const Options& options() const { return options_; }
  JobControl& control() { return control_; }
  Mailbox& mailbox() { return mailbox_; }
  bool is_periodic() const { return periodic_; }
  const Start& start() const { return start_; }
  std::uint64_t next_number() const { return folder_.next_number(); }

  /// Once the committers are prepared: finishes what the last process may have left half done.
  void recommit();

  /// Null for an operator without state.
  std::unique_ptr<SubtaskJournal> open_journal(int node, int index, std::stop_token stop);

  /// All that the subtask has given so far belongs to the next checkpoint.
  void acknowledge(int node, int index);

  /// Takes the subtask back to the last checkpoint, for its next journal.
  void rewind(int node, int index);

  /// Throws if a savepoint could not go there.
  void prepare_savepoint(const std::string& folder);

  struct Completed {
    /// Of the savepoint if there is one, and else of the checkpoint.
    std::string path;
    std::uint64_t bytes = 0;
    /// Why there is no savepoint. A job with checkpoints has one all the same.
    std::exception_ptr failure{};
  };

  struct Occasion {
    bool finished = false;
    bool drained = false;
    bool last = false;
    std::string savepoint_folder{};
  };

  /// Once every subtask has acknowledged.
  Completed complete(const Occasion& occasion);

 private:
  /// By subtask.
  struct Inbox {
    std::vector<Contribution> open;
    std::vector<Contribution> acknowledged;
    /// Tokens for the next checkpoint to commit besides, such as drafts from before a restore.
    std::vector<std::string> adopted{};
    std::vector<std::string> commits{};
  };

  std::optional<std::size_t> place_of(int node) const;
  void begin_manifest(const plan::StreamSettings& settings);
  void tell_committer(std::size_t at, bool endless);
  bool is_in_place(std::size_t at) const;
  std::uint64_t gather(std::size_t at);
  std::uint64_t set_pieces(SavedState& state, std::uint32_t subtask, std::vector<StatePiece> pieces);
  void discard(std::size_t at, Contribution& contribution);
  void publish();
  void clean();

  std::vector<StatefulOperator> operators_;
  const Options& options_;
  JobControl& control_;
  bool periodic_;
  ScratchFiles scratch_;
  CheckpointFolder folder_;
  Start start_;

  Manifest manifest_;  // the next one, so far
  std::optional<Saved> last_;
  std::vector<Inheritance> inherited_;  // from the start, or from `last_` once that is needed
  std::vector<Inbox> inboxes_;

  Mailbox mailbox_;
  Compactor compactor_{folder_, mailbox_};
};

}  // namespace weir::detail
