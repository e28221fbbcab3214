#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weir {

struct FileStatus {
  enum class Kind { file, folder, other };
  Kind kind;
  std::uint64_t size;
  /// Nanoseconds since 1970.
  std::int64_t modified = 0;
};

class InputFile {
 public:
  virtual ~InputFile() = default;

  /// Returns how many bytes it read, which is 0 only at the end of the file.
  virtual std::size_t read_at(std::uint64_t offset, std::span<char> into) = 0;
};

class OutputFile {
 public:
  virtual ~OutputFile() = default;

  virtual void append(std::string_view bytes) = 0;

  /// Reports the errors that the destructor would have to hide.
  virtual void close() = 0;
};

/// One thread appends while any may read what is already there.
class TemporaryFile : public InputFile, public OutputFile {};

/// Held until it is destroyed or its process dies.
class FolderLock {
 public:
  virtual ~FolderLock() = default;
};

/// The engine's only way to files. Any thread may call it. A failure throws an `Error` that names the path.
class FileSystem {
 public:
  virtual ~FileSystem() = default;

  /// Follows links. Empty if nothing is there.
  virtual std::optional<FileStatus> status(const std::string& path) = 0;

  /// The names in a folder, in any order.
  virtual std::vector<std::string> list(const std::string& folder) = 0;

  virtual std::unique_ptr<InputFile> open(const std::string& path) = 0;

  /// Fails if `path` exists.
  virtual std::unique_ptr<OutputFile> create(const std::string& path) = 0;

  /// A file without a name, which goes when it is destroyed or the process dies.
  virtual std::unique_ptr<TemporaryFile> create_temporary(const std::string& folder) = 0;

  /// Makes the missing parents too.
  virtual void create_folder(const std::string& path) = 0;

  /// Atomic, and replaces a file at `to`.
  virtual void rename(const std::string& from, const std::string& to) = 0;

  /// Removes a file, or a folder with all that it holds. A missing path is no error.
  virtual void remove(const std::string& path) = 0;

  virtual void truncate(const std::string& path, std::uint64_t size) = 0;

  /// Makes a file's bytes, or the names in a folder, outlast a loss of power.
  virtual void sync(const std::string& path) = 0;

  /// Null if another holds it.
  virtual std::unique_ptr<FolderLock> lock(const std::string& folder) = 0;
};

std::shared_ptr<FileSystem> local_file_system();

}  // namespace weir
