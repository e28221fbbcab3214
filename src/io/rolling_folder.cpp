#include "io/rolling_folder.h"

#include <algorithm>
#include <random>
#include <ranges>

#include "base/errors.h"
#include "base/files.h"
#include "io/output_folder.h"
#include "weir/codec.h"

namespace weir::detail {
namespace {

/// The checkpoint that committed a part, if the name is one of ours.
std::optional<CheckpointId> id_in(std::string_view name) {
  const std::vector<std::string> fields = std::views::split(name, '-') | std::ranges::to<std::vector<std::string>>();
  if (fields.size() != 4 || fields[0] != "part") return std::nullopt;
  const auto number = parse_number(fields[1]);
  const auto run = parse_number(fields[3]);
  return number && run ? std::optional(CheckpointId{*run, *number}) : std::nullopt;
}

}  // namespace

RollingFolder::RollingFolder(std::shared_ptr<FileSystem> files, std::string path, std::uint64_t run)
    : files_(std::move(files)), path_(std::move(path)), recovery_{.run = run} {}

std::string RollingFolder::staging() const { return concat(path_, '/', staging_prefix, recovery_.run); }

std::string RollingFolder::visible_path(const StagedPart& part, CheckpointId id) const {
  return concat(path_, "/part-", padded(id.number, 10), '-', padded(part.serial, 8), '-', id.run);
}

StagedPart RollingFolder::read_token(const std::string& token) const {
  auto part = decode<StagedPart>(token);
  if (!part.path.starts_with(staging_prefix) || part.path.contains(".."))
    fail("a checkpoint names a file outside ", path_);
  return part;
}

StagedPart RollingFolder::new_part() {
  // At random, so that no token of an earlier process can name it.
  std::random_device random;
  return {concat(staging_prefix, recovery_.run, '/', std::uniform_int_distribution<std::uint64_t>()(random)),
          serials_++};
}

bool RollingFolder::finish_part(const StagedPart& part, std::uint64_t next_barrier) {
  if (recovery_.periodic) return true;
  const std::string token = encode(part);
  if (recovery_.endless) {
    files_->sync(path_of(part));
    files_->rename(path_of(part), visible_path(part, {recovery_.run, next_barrier}));
    files_->sync(path_);
    return false;
  }
  const std::scoped_lock lock(mutex_);
  held_.insert(token);
  return true;
}

void RollingFolder::prepare() {
  const bool exists = require_folder_or_nothing(*files_, path_);
  if (!exists) require_continuable({});
  recovery_.periodic ? create_synced_folder(*files_, path_) : files_->create_folder(path_);
  std::unique_ptr<FolderLock> lock = claim_folder(*files_, path_, "another job's sink");
  const std::vector<std::string> names = files_->list(path_);
  for (const std::string& name : names) require_own(name);
  require_continuable(names);
  lock_ = std::move(lock);

  files_->create_folder(staging());
  if (recovery_.periodic) files_->sync(path_);
  if (!recovery_.finished && std::ranges::contains(names, success_name))
    files_->remove(concat(path_, '/', success_name));
  remove_leftovers();
}

void RollingFolder::require_own(const std::string& name) const {
  if (name.starts_with('.') || name.starts_with(staging_prefix) || (name == success_name && recovery_.restored)) return;
  const std::optional<CheckpointId> id = id_in(name);
  const auto left = id ? std::ranges::find(recovery_.history, id->run, &CheckpointId::run) : recovery_.history.end();
  if (left == recovery_.history.end()) refuse_used_folder(path_, name);
  if (id->number > left->number) {
    fail("cannot write to ", path_, ": ", name, " was committed after the state that the job starts from, so its rows ",
         "would be there twice; remove such parts, or choose another folder");
  }
}

void RollingFolder::require_continuable(const std::vector<std::string>& names) const {
  const bool has_traces =
      std::ranges::contains(names, success_name) || std::ranges::contains(names, concat(staging_prefix, recovery_.run));
  if (recovery_.restored && recovery_.own && !has_traces) {
    fail("cannot go on writing to ", path_, ": the output that the checkpoint continues is not there; to start over, ",
         "remove the checkpoint folder too");
  }
  if (recovery_.forced) return;
  const auto refuse = [&](const StagedPart& part) {
    fail("cannot go on writing to ", path_, ": the restored state has rows in ", part.path,
         " of its own output folder, ",
         "which may never have been committed; use that folder, or pass --force-restore to go on without them");
  };
  for (const std::string& token : recovery_.drafts) {
    if (const StagedPart part = read_token(token); !files_->status(path_of(part))) refuse(part);
  }
  // In its own folder, one that is gone has been committed.
  for (const std::string& token : recovery_.commits) {
    const StagedPart part = read_token(token);
    if (!has_traces && !std::ranges::contains(names, part.path.substr(0, part.path.find('/'))) &&
        std::ranges::none_of(names, [](const std::string& name) { return id_in(name).has_value(); }))
      refuse(part);
  }
}

void RollingFolder::remove_leftovers() {
  std::set<std::string> needed;
  for (const auto* tokens : {&recovery_.commits, &recovery_.drafts}) {
    for (const std::string& token : *tokens) {
      const StagedPart part = read_token(token);
      needed.insert(path_of(part));
      serials_ = std::max(serials_.load(), part.serial + 1);
    }
  }
  for (const std::string& name : files_->list(staging())) {
    if (const std::string path = concat(staging(), '/', name); !needed.contains(path)) files_->remove(path);
  }
}

void RollingFolder::secure(Tokens tokens) {
  for (const std::string& token : tokens) {
    // A draft from before a restore was synced then, and may have been given up.
    if (!std::ranges::contains(recovery_.drafts, token)) files_->sync(path_of(read_token(token)));
  }
  if (!tokens.empty()) files_->sync(staging());
}

void RollingFolder::publish(Tokens tokens, CheckpointId id) {
  for (const std::string& token : tokens) {
    const StagedPart part = read_token(token);
    const std::string staged = path_of(part);
    // If it is gone, this has been done before.
    if (const std::optional<FileStatus> status = files_->status(staged)) {
      if (status->size < part.size) fail(staged, " has ", status->size, " bytes, and the checkpoint has ", part.size);
      if (status->size > part.size) files_->truncate(staged, part.size);
      files_->sync(staged);
      files_->rename(staged, visible_path(part, id));
    }
    const std::scoped_lock lock(mutex_);
    held_.erase(token);
  }
  files_->sync(path_);
  if (id.run == recovery_.run) last_published_ = id.number;
}

void RollingFolder::commit() {
  for (const std::string& token : held_) {
    const StagedPart part = read_token(token);
    files_->rename(path_of(part), revocable_.emplace_back(visible_path(part, {recovery_.run, last_published_ + 1})));
  }
  if (const std::string success = concat(path_, '/', success_name); !files_->status(success))
    files_->create(revocable_.emplace_back(success))->close();
  if (recovery_.periodic) files_->sync(path_);
  for (const CheckpointId& earlier : recovery_.history) files_->remove(concat(path_, '/', staging_prefix, earlier.run));
  files_->remove(staging());
  lock_.reset();
}

void RollingFolder::abort() {
  const bool prepared = std::exchange(lock_, nullptr) != nullptr;
  if (recovery_.periodic) return;
  for (const std::string& path : std::views::reverse(revocable_)) files_->remove(path);
  if (prepared) files_->remove(staging());
}

}  // namespace weir::detail
