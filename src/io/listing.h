#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "weir/file_system.h"

namespace weir::detail {

struct ListedFile {
  std::string path;

  /// As it was when listed. What is appended later is not read.
  std::uint64_t size;
  std::int64_t modified = 0;

  /// Below the path that was listed, and so empty if that is the file.
  std::string name{};
};

using Listing = std::vector<ListedFile>;

/// The file at `path`, or those in and below that folder in name order, less names that start with `_` or `.`.
/// Throws if there is none, unless the folder `may_be_empty`.
Listing list_input(FileSystem& files, const std::string& path, bool may_be_empty = false);

[[noreturn]] void refuse_empty_folder(std::string_view path);

std::uint64_t total_size(const Listing& listing);

}  // namespace weir::detail
