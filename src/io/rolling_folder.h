#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "weir/detail/runtime/committer.h"
#include "weir/file_system.h"

namespace weir::detail {

/// A file that is not visible yet. Encoded, it is a token.
struct StagedPart {
  /// Within the output folder.
  std::string path;
  /// Orders the parts of one checkpoint.
  std::uint64_t serial = 0;
  /// What lies past this was written after the checkpoint.
  std::uint64_t size = 0;
};

/// The output folder of a streaming job, locked while that runs. Parts are written in a hidden folder, and renamed to
/// `part-<checkpoint>-<serial>-<run>`. So the names tell whether a restore would write their rows again.
///
/// A part that no checkpoint commits is not discarded before the next start, since an earlier one may have it as a
/// draft.
class RollingFolder final : public Committer {
 public:
  RollingFolder(std::shared_ptr<FileSystem> files, std::string path, std::uint64_t run);

  // For tasks.
  StagedPart new_part();
  std::string path_of(const StagedPart& part) const { return path_ + '/' + part.path; }

  /// Takes a part that is closed, before the given barrier. Returns whether the next barrier must commit it.
  bool finish_part(const StagedPart& part, std::uint64_t next_barrier);

  void continue_from(const Recovery& recovery) override { recovery_ = recovery; }
  void prepare() override;
  void secure(Tokens tokens) override;
  void publish(Tokens tokens, CheckpointId id) override;
  void commit() override;
  void abort() override;

 private:
  void require_continuable(const std::vector<std::string>& names) const;
  void require_own(const std::string& name) const;
  void remove_leftovers();
  StagedPart read_token(const std::string& token) const;
  std::string visible_path(const StagedPart& part, CheckpointId id) const;
  std::string staging() const;

  std::shared_ptr<FileSystem> files_;
  std::string path_;
  Recovery recovery_;
  std::unique_ptr<FolderLock> lock_;
  std::atomic<std::uint64_t> serials_ = 0;

  // Without checkpoints.
  std::mutex mutex_;
  std::set<std::string> held_;  // tokens, until the end or a savepoint
  std::uint64_t last_published_ = 0;
  std::vector<std::string> revocable_;
};

}  // namespace weir::detail
