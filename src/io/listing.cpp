#include "io/listing.h"

#include <algorithm>
#include <functional>

#include "base/errors.h"

namespace weir::detail {

Listing list_input(FileSystem& files, const std::string& path, bool may_be_empty) {
  Listing listing;
  for (std::vector<std::string> waiting{path}; !waiting.empty();) {
    std::string next = std::move(waiting.back());
    waiting.pop_back();
    const std::optional<FileStatus> status = files.status(next);
    if (!status) fail("cannot read ", next, ": there is no such file or folder");
    if (status->kind == FileStatus::Kind::other)
      fail("cannot read ", next, ": it is a pipe or device, not a file or folder");
    if (status->kind == FileStatus::Kind::file) {
      std::string name = next.substr(std::min(path.size() + !path.ends_with('/'), next.size()));
      listing.push_back({std::move(next), status->size, status->modified, std::move(name)});
      continue;
    }
    std::vector<std::string> names = files.list(next);
    std::ranges::sort(names, std::greater{});
    for (const std::string& name : names) {
      if (!name.starts_with('_') && !name.starts_with('.'))
        waiting.push_back(concat(next, next.ends_with('/') ? "" : "/", name));
    }
  }
  if (listing.empty() && !may_be_empty) refuse_empty_folder(path);
  return listing;
}

void refuse_empty_folder(std::string_view path) {
  fail("cannot read ", path, ": the folder holds no files, apart from names that start with _ or .");
}

std::uint64_t total_size(const Listing& listing) {
  std::uint64_t total = 0;
  for (const ListedFile& file : listing) total += file.size;
  return total;
}

}  // namespace weir::detail
