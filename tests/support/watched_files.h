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

  std::unique_ptr<InputFile> open(const std::string& path) override {
    return std::make_unique<File>(*this, path, before("open", path).open(path), nullptr);
  }

  std::unique_ptr<OutputFile> create(const std::string& path) override {
    return std::make_unique<File>(*this, path, nullptr, before("create", path).create(path));
  }

 private:
  class File final : public InputFile, public OutputFile {
   public:
    File(WatchedFiles& owner, std::string path, std::unique_ptr<InputFile> in, std::unique_ptr<OutputFile> out)
        : owner_(owner), path_(std::move(path)), in_(std::move(in)), out_(std::move(out)) {}

    std::size_t read_at(std::uint64_t offset, std::span<char> into) override {
      owner_.before("read", path_);
      return in_->read_at(offset, into);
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
    std::unique_ptr<InputFile> in_;
    std::unique_ptr<OutputFile> out_;
  };

  FileSystem& before(std::string_view operation, const std::string& path) {
    hook_(operation, path);
    return *real_;
  }

  Hook hook_;
  std::shared_ptr<FileSystem> real_ = local_file_system();
};

}  // namespace weir::test
