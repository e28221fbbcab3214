#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "weir/file_system.h"

namespace weir::test {

/// A file system in memory that knows what has been synced. Paths are absolute.
class SimulatedDisk final : public FileSystem {
 public:
  /// Runs before every operation, under the disk's lock, and may throw. It returns whether the disk is full.
  using Fault = std::function<bool(std::string_view operation)>;

  SimulatedDisk();

  void set_fault(Fault fault);

  enum class Loss {
    /// Every byte and name that was not synced.
    everything,
    /// Only the bytes, as when a journal keeps the names.
    bytes,
  };

  /// Nothing may be using it.
  void lose_power(Loss loss);

  void write(const std::string& path, std::string_view bytes);

  /// The lines of a folder's `part-*` files.
  std::vector<std::string> part_lines(const std::string& folder);

  std::optional<FileStatus> status(const std::string& path) override;
  std::vector<std::string> list(const std::string& folder) override;
  std::unique_ptr<InputFile> open(const std::string& path) override;
  std::unique_ptr<OutputFile> create(const std::string& path) override;
  std::unique_ptr<TemporaryFile> create_temporary(const std::string& folder) override;
  void create_folder(const std::string& path) override;
  void rename(const std::string& from, const std::string& to) override;
  void remove(const std::string& path) override;
  void truncate(const std::string& path, std::uint64_t size) override;
  void sync(const std::string& path) override;
  std::unique_ptr<FolderLock> lock(const std::string& folder) override;

 private:
  struct Node;
  class Handle;
  using NodePtr = std::shared_ptr<Node>;

  std::unique_lock<std::mutex> begin(std::string_view operation, bool needs_room = false);
  NodePtr find(const std::string& path) const;
  NodePtr require(const std::string& path) const;
  NodePtr& entry(const std::string& path) const;

  std::mutex mutex_;
  Fault fault_;
  bool full_ = false;
  NodePtr root_;
};

}  // namespace weir::test
