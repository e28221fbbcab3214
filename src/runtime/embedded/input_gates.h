#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "runtime/embedded/channels.h"
#include "runtime/task.h"
#include "runtime/time/progress_merger.h"

namespace weir::detail {

/// Merges the channels of each of a task's inputs, and aligns their barriers: what follows a barrier on its channel is
/// held until all others have brought theirs, or have ended.
class InputGates {
 public:
  void add(int channels);

  /// The next message that need not wait.
  std::optional<Message> next(Inbox& inbox);

  /// Returns the barrier that the message completes, if it does.
  std::optional<Barrier> deliver(Message message, Task& task);

 private:
  struct Gate {
    ProgressMerger channels;
    int open;
    std::vector<bool> blocked;
  };

  std::vector<Gate> gates_;
  int open_ = 0;
  int blocked_ = 0;
  Barrier aligning_;
  std::deque<Message> held_;
  std::deque<Message> released_;
};

}  // namespace weir::detail
