#pragma once

#include <optional>
#include <string>
#include <thread>

#include "runtime/checkpoint/mailbox.h"
#include "state/checkpoint_folder.h"

namespace weir::detail {

/// Merges the newer segments of one table at a time, on a thread of its own, so that tables stay short and small.
class Compactor {
 public:
  Compactor(CheckpointFolder& folder, Mailbox& mailbox) : folder_(folder), mailbox_(mailbox) {}

  /// Starts on the state if it is idle and that would pay. A letter then replaces the segments; until then, the table
  /// may only be added to.
  void consider(SavedState& state);

  /// The file that it is writing.
  const std::optional<std::string>& output() const { return output_; }

  /// Gives up what it is doing.
  void stop();

 private:
  CheckpointFolder& folder_;
  Mailbox& mailbox_;
  std::optional<std::string> output_;
  std::jthread thread_;
};

}  // namespace weir::detail
