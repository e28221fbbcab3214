#include "io/output_folder.h"

#include <algorithm>
#include <ranges>

#include "base/errors.h"

namespace weir::detail {
namespace {

constexpr std::string_view claim_name = "_COMMITTING";

}  // namespace

bool require_folder_or_nothing(FileSystem& files, const std::string& path) {
  const std::optional<FileStatus> status = files.status(path);
  if (status && status->kind != FileStatus::Kind::folder) fail("cannot write to ", path, ": it is not a folder");
  return status.has_value();
}

void refuse_used_folder(const std::string& path, const std::string& name_in_it) {
  fail("cannot write to ", path, ": it already holds ", name_in_it, "; remove the folder, or choose another");
}

OutputFolder::OutputFolder(std::shared_ptr<FileSystem> files, std::string path, std::uint64_t run)
    : files_(std::move(files)), path_(std::move(path)), staging_(concat(path_, '/', staging_prefix, run)) {
  if (path_.empty()) fail("the name of an output folder cannot be empty");
}

std::string OutputFolder::staged_part(const TaskInfo& task) const {
  // All of one width, so that name order is partition order.
  const std::size_t width = std::max<std::size_t>(5, concat(task.parallelism - 1).size());
  return concat(staging_, "/part-", padded(task.index, width));
}

void OutputFolder::prepare() {
  if (require_folder_or_nothing(*files_, path_)) require_unused("");
  prepared_ = true;
  files_->create_folder(staging_);
}

void OutputFolder::commit() {
  // Of two runs that finish at once, only one can create the claim, and the other's rename cannot replace its parts.
  const std::string claim = concat(path_, '/', claim_name);
  const std::unique_ptr<OutputFile> claimed = files_->create(claim);
  published_.push_back(claim);
  claimed->close();
  require_unused(claim_name);

  for (const std::string& part : files_->list(staging_)) {
    files_->rename(concat(staging_, '/', part), published_.emplace_back(concat(path_, '/', part)));
  }
  files_->remove(staging_);
  files_->rename(claim, published_.emplace_back(concat(path_, '/', success_name)));
  published_.erase(published_.begin());
}

void OutputFolder::abort() {
  for (const std::string& path : std::views::reverse(published_)) files_->remove(path);
  if (prepared_) files_->remove(staging_);
}

void OutputFolder::require_unused(std::string_view allowed) const {
  for (const std::string& name : files_->list(path_)) {
    if (name.starts_with('.') || name.starts_with(staging_prefix) || name == allowed) continue;
    refuse_used_folder(path_, name);
  }
}

}  // namespace weir::detail
