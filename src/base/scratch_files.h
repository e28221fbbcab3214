#pragma once

#include <map>
#include <mutex>

#include "weir/file_system.h"

namespace weir::detail {

/// Names for temporary files, kept in memory, so that nothing is left behind however the process ends.
class ScratchFiles final : public FileSystem {
 public:
  ScratchFiles(std::shared_ptr<FileSystem> disk, std::string temp_dir)
      : disk_(std::move(disk)), temp_dir_(std::move(temp_dir)) {}

  std::optional<FileStatus> status(const std::string& path) override;
  std::vector<std::string> list(const std::string& folder) override;
  std::unique_ptr<InputFile> open(const std::string& path) override;
  std::unique_ptr<OutputFile> create(const std::string& path) override;
  std::unique_ptr<TemporaryFile> create_temporary(const std::string& folder) override;
  void create_folder(const std::string& path) override;
  void rename(const std::string& from, const std::string& to) override;
  void remove(const std::string& path) override;
  void truncate(const std::string& path, std::uint64_t size) override;
  void sync(const std::string&) override {}
  std::unique_ptr<FolderLock> lock(const std::string&) override { return std::make_unique<FolderLock>(); }

  /// Gives a file a second name.
  void link(const std::string& from, const std::string& to);

 private:
  struct Content;
  class Handle;

  std::shared_ptr<Content> find(const std::string& path);

  std::shared_ptr<FileSystem> disk_;
  std::string temp_dir_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Content>> names_;  // null for a folder
};

}  // namespace weir::detail
