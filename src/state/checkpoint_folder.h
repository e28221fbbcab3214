#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "state/manifest.h"
#include "weir/options.h"

namespace weir::detail {

/// A checkpoint or savepoint that has been found.
struct Saved {
  Folder folder;
  std::string name;
  Manifest manifest;

  /// What to call it in a message.
  std::string path() const;
};

/// Takes a savepoint, a checkpoint's manifest, or a checkpoint folder, which stands for its newest. Every byte of it
/// has passed its checksum.
Saved open_saved(FileSystem& files, const std::string& path, const Logger& log);

/// The newest checkpoint that is whole, or none if the job has had none. It passes over a damaged one only if that
/// committed no output, and throws otherwise.
std::optional<Saved> find_newest(const Folder& folder, const Logger& log);

/// Copies all that the manifest needs into a new folder in `parent`, with one segment for each table.
Saved write_savepoint(const Folder& from, Manifest manifest, const Folder& parent);

/// The folder that one run writes its checkpoints to, locked.
class CheckpointFolder {
 public:
  CheckpointFolder(Folder folder, int kept, const Logger& log);

  const Folder& folder() const { return folder_; }
  std::uint64_t run() const { return run_; }
  const std::optional<Saved>& found() const { return found_; }
  std::uint64_t next_number() const { return last_number_ + 1; }
  std::string new_segment_name();

  /// Its segments must have been synced.
  Saved add(const Manifest& manifest, bool commits_output);

  /// Removes old checkpoints, and then the segments that neither the others nor `in_use` name.
  void clean(std::set<std::string> in_use);

 private:
  struct Kept {
    std::string name;
    std::vector<Segment> segments{};
  };

  void keep(const std::string& name);
  void choose_run(const std::vector<std::string>& names);

  Folder folder_;
  std::size_t most_kept_;
  std::unique_ptr<FolderLock> lock_;
  std::optional<Saved> found_;
  std::uint64_t run_ = 0;
  std::uint64_t last_number_ = 0;
  std::uint64_t last_segment_ = 0;
  std::deque<Kept> kept_;
  std::vector<std::string> damaged_;
};

}  // namespace weir::detail
