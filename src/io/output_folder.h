#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "weir/detail/runtime/logic.h"
#include "weir/file_system.h"

namespace weir::detail {

inline constexpr std::string_view staging_prefix = "_temporary-";
inline constexpr std::string_view success_name = "_SUCCESS";

/// Returns whether the folder exists.
bool require_folder_or_nothing(FileSystem& files, const std::string& path);

[[noreturn]] void refuse_used_folder(const std::string& path, const std::string& name_in_it);

/// A folder of `part-*` files that appear only when the job has succeeded, followed by `_SUCCESS`.
/// It never mixes with or replaces what was there.
class OutputFolder final : public Committer {
 public:
  OutputFolder(std::shared_ptr<FileSystem> files, std::string path, std::uint64_t run);

  /// Where a task writes its part until the commit.
  std::string staged_part(const TaskInfo& task) const;

  void prepare() override;
  void commit() override;
  void abort() override;

 private:
  /// Throws if the folder holds anything but hidden files, other runs' staging and `allowed`.
  void require_unused(std::string_view allowed) const;

  std::shared_ptr<FileSystem> files_;
  std::string path_;
  std::string staging_;
  bool prepared_ = false;
  std::vector<std::string> published_;
};

}  // namespace weir::detail
