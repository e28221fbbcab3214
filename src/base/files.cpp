#include "base/files.h"

#include <filesystem>

#include "base/errors.h"

namespace weir::detail {

std::string_view read_fully(InputFile& file, std::uint64_t offset, std::span<char> into) {
  std::size_t filled = 0;
  for (std::size_t count = 1; count > 0 && filled < into.size(); filled += count)
    count = file.read_at(offset + filled, into.subspan(filled));
  return {into.data(), filled};
}

void create_synced_folder(FileSystem& files, const std::string& path) {
  std::filesystem::path folder(path);
  if (!folder.has_filename()) folder = folder.parent_path();
  const std::string parent = folder.has_parent_path() ? folder.parent_path() : ".";
  if (folder.parent_path().has_relative_path() && !files.status(parent)) create_synced_folder(files, parent);
  files.create_folder(path);
  files.sync(parent);
}

std::unique_ptr<FolderLock> claim_folder(FileSystem& files, const std::string& path, std::string_view rival) {
  std::unique_ptr<FolderLock> lock = files.lock(path);
  if (!lock) fail(path, " is in use by ", rival);
  return lock;
}

}  // namespace weir::detail
