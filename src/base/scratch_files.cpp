#include "base/scratch_files.h"

#include <atomic>
#include <cerrno>

#include "base/errors.h"

namespace weir::detail {

struct ScratchFiles::Content {
  std::unique_ptr<TemporaryFile> file;
  std::atomic<std::uint64_t> size = 0;
};

class ScratchFiles::Handle final : public TemporaryFile {
 public:
  explicit Handle(std::shared_ptr<Content> content) : content_(std::move(content)) {}

  std::size_t read_at(std::uint64_t offset, std::span<char> into) override {
    return content_->file->read_at(offset, into);
  }

  void append(std::string_view bytes) override {
    content_->file->append(bytes);
    content_->size += bytes.size();
  }

  void close() override {}

 private:
  std::shared_ptr<Content> content_;
};

std::shared_ptr<ScratchFiles::Content> ScratchFiles::find(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  const auto found = names_.find(path);
  if (found == names_.end() || !found->second) fail_system(ENOENT, "open", path);
  return found->second;
}

std::optional<FileStatus> ScratchFiles::status(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  const auto found = names_.find(path);
  if (found == names_.end()) return std::nullopt;
  if (!found->second) return FileStatus{FileStatus::Kind::folder, 0};
  return FileStatus{FileStatus::Kind::file, found->second->size};
}

std::vector<std::string> ScratchFiles::list(const std::string& folder) {
  const std::string prefix = folder + '/';
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> names;
  for (auto next = names_.lower_bound(prefix); next != names_.end() && next->first.starts_with(prefix); ++next) {
    if (std::string name = next->first.substr(prefix.size()); !name.contains('/')) names.push_back(std::move(name));
  }
  return names;
}

std::unique_ptr<InputFile> ScratchFiles::open(const std::string& path) { return std::make_unique<Handle>(find(path)); }

std::unique_ptr<OutputFile> ScratchFiles::create(const std::string& path) {
  const auto content = std::make_shared<Content>(disk_->create_temporary(temp_dir_));
  const std::scoped_lock lock(mutex_);
  if (!names_.emplace(path, content).second) fail_system(EEXIST, "create", path);
  return std::make_unique<Handle>(content);
}

std::unique_ptr<TemporaryFile> ScratchFiles::create_temporary(const std::string&) {
  return disk_->create_temporary(temp_dir_);
}

void ScratchFiles::create_folder(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  names_.try_emplace(path);
}

void ScratchFiles::link(const std::string& from, const std::string& to) {
  std::shared_ptr<Content> content = find(from);
  const std::scoped_lock lock(mutex_);
  names_[to].swap(content);
}

void ScratchFiles::rename(const std::string& from, const std::string& to) {
  link(from, to);
  remove(from);
}

void ScratchFiles::remove(const std::string& path) {
  // Freeing a large file takes a while, so that happens outside the lock.
  decltype(names_) removed;
  const std::scoped_lock lock(mutex_);
  removed.insert(names_.extract(path));
  for (auto next = names_.lower_bound(path + '/'); next != names_.end() && next->first.starts_with(path + '/');)
    removed.insert(names_.extract(next++));
}

void ScratchFiles::truncate(const std::string& path, std::uint64_t) { fail_system(ENOTSUP, "truncate", path); }

}  // namespace weir::detail
