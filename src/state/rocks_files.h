#pragma once

#include <rocksdb/file_system.h>

#include <exception>
#include <mutex>

#include "base/scratch_files.h"

namespace weir::detail {

/// Gives RocksDB scratch files, so that its reads and writes go through the context's file system.
class RocksFiles final : public rocksdb::FileSystem {
 public:
  using Status = rocksdb::IOStatus;
  using Path = const std::string&;
  using Io = const rocksdb::IOOptions&;
  using Opening = const rocksdb::FileOptions&;
  using Debug = rocksdb::IODebugContext*;

  RocksFiles(std::shared_ptr<weir::FileSystem> disk, std::string temp_dir)
      : files_(std::move(disk), std::move(temp_dir)) {}

  /// Throws unless the status is good. RocksDB cannot pass exceptions on, so this has kept the one behind it.
  void check(const rocksdb::Status& status);

  const char* Name() const override { return "weir"; }
  Status NewSequentialFile(Path path, Opening, std::unique_ptr<rocksdb::FSSequentialFile>* file, Debug) override;
  Status NewRandomAccessFile(Path path, Opening, std::unique_ptr<rocksdb::FSRandomAccessFile>* file, Debug) override;
  Status NewWritableFile(Path path, Opening, std::unique_ptr<rocksdb::FSWritableFile>* file, Debug) override;
  Status NewDirectory(Path, Io, std::unique_ptr<rocksdb::FSDirectory>* folder, Debug) override;
  Status FileExists(Path path, Io, Debug) override;
  Status GetChildren(Path folder, Io, std::vector<std::string>* names, Debug) override;
  Status DeleteFile(Path path, Io, Debug) override;
  Status CreateDir(Path path, Io, Debug) override;
  Status CreateDirIfMissing(Path path, Io io, Debug debug) override { return CreateDir(path, io, debug); }
  Status DeleteDir(Path path, Io io, Debug debug) override { return DeleteFile(path, io, debug); }
  Status GetFileSize(Path path, Io, std::uint64_t* size, Debug) override;
  Status GetFileModificationTime(Path, Io, std::uint64_t*, Debug) override { return Status::NotSupported(); }
  Status RenameFile(Path from, Path to, Io, Debug) override;
  Status LinkFile(Path from, Path to, Io, Debug) override;
  Status LockFile(Path, Io, rocksdb::FileLock**, Debug) override { return Status::OK(); }
  Status UnlockFile(rocksdb::FileLock*, Io, Debug) override { return Status::OK(); }
  Status GetTestDirectory(Io, std::string*, Debug) override { return Status::NotSupported(); }
  Status GetAbsolutePath(Path path, Io, std::string* absolute, Debug) override;
  Status IsDirectory(Path, Io, bool*, Debug) override { return Status::NotSupported(); }

 private:
  class Reader;
  class Writer;

  Status attempt(auto call);

  ScratchFiles files_;
  std::mutex mutex_;
  std::exception_ptr failure_;
};

}  // namespace weir::detail
