#pragma once

#include <functional>
#include <memory>
#include <string>

#include "weir/file_system.h"

namespace weir::test {

/// The local file system, with a hook that runs before every operation and may throw or stall.
class WatchedFiles final : public FileSystem {
 public:
  using Hook = std::function<void(std::string_view operation, const std::string& path)>;

  explicit WatchedFiles(Hook hook) : hook_(std::move(hook)) {}

  std::optional<FileStatus> status(const std::string& path) override { return before("status", path).status(path); }
  std::vector<std::string> list(const std::string& folder) override { return before("list", folder).list(folder); }
  void create_folder(const std::string& path) override { before("create_folder", path).create_folder(path); }
  void rename(const std::string& from, const std::string& to) override { before("rename", from).rename(from, to); }
  void remove(const std::string& path) override { before("remove", path).remove(path); }

  void truncate(const std::string& path, std::uint64_t size) override { before("truncate", path).truncate(path, size); }
  void sync(const std::string& path) override { before("sync", path).sync(path); }
  std::unique_ptr<FolderLock> lock(const std::string& folder) override { return before("lock", folder).lock(folder); }

  std::unique_ptr<InputFile> open(const std::string& path) override {
    return std::make_unique<File>(*this, path, before("open", path).open(path), nullptr);
  }

  std::unique_ptr<OutputFile> create(const std::string& path) override {
    return std::make_unique<File>(*this, path, nullptr, before("create", path).create(path));
  }

  std::unique_ptr<TemporaryFile> create_temporary(const std::string& folder) override {
    const std::shared_ptr<TemporaryFile> file = before("create_temporary", folder).create_temporary(folder);
    return std::make_unique<File>(*this, "spill", file, file);
  }

  /// If set, may change what has just been read.
  std::function<void(const std::string& path, std::span<char> bytes)> tamper;

 private:
  class File final : public TemporaryFile {
   public:
    File(WatchedFiles& owner, std::string path, std::shared_ptr<InputFile> in, std::shared_ptr<OutputFile> out)
        : owner_(owner), path_(std::move(path)), in_(std::move(in)), out_(std::move(out)) {}

    std::size_t read_at(std::uint64_t offset, std::span<char> into) override {
      owner_.before("read", path_);
      const std::size_t count = in_->read_at(offset, into);
      if (owner_.tamper) owner_.tamper(path_, into.first(count));
      return count;
    }

    void append(std::string_view bytes) override {
      owner_.before("append", path_);
      out_->append(bytes);
    }

    void close() override {
      owner_.before("close", path_);
      out_->close();
    }

   private:
    WatchedFiles& owner_;
    std::string path_;
    std::shared_ptr<InputFile> in_;
    std::shared_ptr<OutputFile> out_;
  };

  FileSystem& before(std::string_view operation, const std::string& path) {
    hook_(operation, path);
    return *real_;
  }

  Hook hook_;
  std::shared_ptr<FileSystem> real_ = local_file_system();
};

}  // namespace weir::test
