#include "weir/file_system.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cstdlib>
#include <filesystem>
#include <thread>

#include "base/descriptor.h"
#include "base/errors.h"

namespace weir {
namespace {

using detail::fail_system;
using detail::uninterrupted;

class LocalFile final : public TemporaryFile {
 public:
  /// `open` returns a descriptor for the path, as the system call does.
  LocalFile(std::string path, std::string_view action, auto open) : path_(std::move(path)), fd_(uninterrupted(open)) {
    if (!fd_) fail_system(errno, action, path_);
  }

  std::size_t read_at(std::uint64_t offset, std::span<char> into) override {
    const auto count =
        uninterrupted([&] { return ::pread(fd_.get(), into.data(), into.size(), static_cast<off_t>(offset)); });
    if (count < 0) fail_system(errno, "read", path_);
    return count;
  }

  void append(std::string_view bytes) override {
    while (!bytes.empty()) {
      const auto count = uninterrupted([&] { return ::write(fd_.get(), bytes.data(), bytes.size()); });
      if (count < 0) fail_system(errno, "write", path_);
      bytes.remove_prefix(count);
    }
  }

  void close() override {
    if (::close(fd_.release()) < 0) fail_system(errno, "write", path_);
  }

 private:
  std::string path_;
  detail::Descriptor fd_;
};

class LocalFileSystem final : public FileSystem {
 public:
  std::optional<FileStatus> status(const std::string& path) override {
    struct stat facts{};
    if (::stat(path.c_str(), &facts) < 0) {
      if (errno == ENOENT) return std::nullopt;
      fail_system(errno, "look at", path);
    }
    using enum FileStatus::Kind;
    const auto kind = S_ISREG(facts.st_mode) ? file : S_ISDIR(facts.st_mode) ? folder : other;
    return FileStatus{kind, static_cast<std::uint64_t>(facts.st_size),
                      facts.st_mtim.tv_sec * 1'000'000'000 + facts.st_mtim.tv_nsec};
  }

  std::vector<std::string> list(const std::string& folder) override {
    std::vector<std::string> names;
    attempt("list", folder, [&] {
      for (const auto& entry : std::filesystem::directory_iterator(folder)) names.push_back(entry.path().filename());
    });
    return names;
  }

  std::unique_ptr<InputFile> open(const std::string& path) override {
    return std::make_unique<LocalFile>(path, "open", [&] { return ::open(path.c_str(), O_RDONLY | O_CLOEXEC); });
  }

  std::unique_ptr<OutputFile> create(const std::string& path) override {
    const int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
    return std::make_unique<LocalFile>(path, "create", [&] { return ::open(path.c_str(), flags, 0666); });
  }

  std::unique_ptr<TemporaryFile> create_temporary(const std::string& folder) override {
    return std::make_unique<LocalFile>("a spill file in " + folder, "create", [&] {
      std::string name = folder + "/weir-spill-XXXXXX";
      const int fd = ::mkostemp(name.data(), O_CLOEXEC);
      if (fd >= 0) ::unlink(name.c_str());
      return fd;
    });
  }

  void create_folder(const std::string& path) override {
    attempt("create", path, [&] { std::filesystem::create_directories(path); });
  }

  void rename(const std::string& from, const std::string& to) override {
    attempt("rename", from, [&] { std::filesystem::rename(from, to); });
  }

  void remove(const std::string& path) override {
    attempt("remove", path, [&] { std::filesystem::remove_all(path); });
  }

  void truncate(const std::string& path, std::uint64_t size) override {
    attempt("truncate", path, [&] { std::filesystem::resize_file(path, size); });
  }

  void sync(const std::string& path) override {
    if (const detail::Descriptor fd = open_to("sync", path); uninterrupted([&] { return ::fsync(fd.get()); }) < 0)
      fail_system(errno, "sync", path);
  }

  std::unique_ptr<FolderLock> lock(const std::string& folder) override {
    struct Held final : FolderLock {
      explicit Held(detail::Descriptor fd) : fd(std::move(fd)) {}
      detail::Descriptor fd;
    };
    auto held = std::make_unique<Held>(open_to("lock", folder));
    // A process that was killed keeps its locks until the kernel has freed its memory.
    for (int tries = 0; tries < 200; ++tries) {
      if (::flock(held->fd.get(), LOCK_EX | LOCK_NB) == 0) return held;
      if (errno != EWOULDBLOCK) fail_system(errno, "lock", folder);
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return nullptr;
  }

 private:
  static detail::Descriptor open_to(std::string_view action, const std::string& path) {
    detail::Descriptor fd(uninterrupted([&] { return ::open(path.c_str(), O_RDONLY | O_CLOEXEC); }));
    if (!fd) fail_system(errno, action, path);
    return fd;
  }

  static void attempt(std::string_view action, const std::string& path, auto call) {
    try {
      call();
    } catch (const std::filesystem::filesystem_error& error) {
      fail_system(error.code().value(), action, path);
    }
  }
};

}  // namespace

std::shared_ptr<FileSystem> local_file_system() { return std::make_shared<LocalFileSystem>(); }

}  // namespace weir
