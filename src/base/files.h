#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "weir/file_system.h"

namespace weir::detail {

/// Returns fewer bytes than `into` holds only at the end of the file.
std::string_view read_fully(InputFile& file, std::uint64_t offset, std::span<char> into);

/// Makes the folder and its missing parents, so that they outlast a loss of power.
void create_synced_folder(FileSystem& files, const std::string& path);

/// Throws "`path` is in use by `rival`" if another holds the lock.
std::unique_ptr<FolderLock> claim_folder(FileSystem& files, const std::string& path, std::string_view rival);

}  // namespace weir::detail
