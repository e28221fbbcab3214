#include "state/rocks_files.h"

#include "base/errors.h"
#include "base/files.h"

namespace weir::detail {

using Status = RocksFiles::Status;

Status RocksFiles::attempt(auto call) {
  try {
    call();
    return Status::OK();
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    failure_ = std::current_exception();
    return Status::IOError(describe(failure_));
  }
}

void RocksFiles::check(const rocksdb::Status& status) {
  if (status.ok()) return;
  const std::scoped_lock lock(mutex_);
  if (status.IsIOError() && failure_) std::rethrow_exception(failure_);
  fail("the store of keyed state beyond memory has failed: ", status.ToString());
}

class RocksFiles::Reader final : public rocksdb::FSSequentialFile, public rocksdb::FSRandomAccessFile {
 public:
  Reader(RocksFiles& owner, Path path) : owner_(owner), file_(owner.files_.open(path)) {}

  Status Read(std::uint64_t offset, std::size_t size, Io, rocksdb::Slice* read, char* room, Debug) const override {
    return owner_.attempt([&] { *read = read_fully(*file_, offset, {room, size}); });
  }

  Status Read(std::size_t size, Io io, rocksdb::Slice* read, char* room, Debug debug) override {
    Status status = Read(offset_, size, io, read, room, debug);
    offset_ += read->size();
    return status;
  }

  Status Skip(std::uint64_t size) override {
    offset_ += size;
    return Status::OK();
  }

 private:
  RocksFiles& owner_;
  std::unique_ptr<InputFile> file_;
  std::uint64_t offset_ = 0;
};

class RocksFiles::Writer final : public rocksdb::FSWritableFile {
 public:
  Writer(RocksFiles& owner, Path path) : owner_(owner) {
    owner.files_.remove(path);
    file_ = owner.files_.create(path);
  }

  using FSWritableFile::Append;

  Status Append(const rocksdb::Slice& bytes, Io, Debug) override {
    size_ += bytes.size();
    return owner_.attempt([&] { file_->append(bytes.ToStringView()); });
  }

  std::uint64_t GetFileSize(Io, Debug) override { return size_; }
  Status Close(Io, Debug) override { return Status::OK(); }
  Status Flush(Io, Debug) override { return Status::OK(); }
  Status Sync(Io, Debug) override { return Status::OK(); }

 private:
  RocksFiles& owner_;
  std::unique_ptr<OutputFile> file_;
  std::uint64_t size_ = 0;
};

Status RocksFiles::NewSequentialFile(Path path, Opening, std::unique_ptr<rocksdb::FSSequentialFile>* file, Debug) {
  return files_.status(path) ? attempt([&] { *file = std::make_unique<Reader>(*this, path); }) : Status::PathNotFound();
}

Status RocksFiles::NewRandomAccessFile(Path path, Opening, std::unique_ptr<rocksdb::FSRandomAccessFile>* file, Debug) {
  return attempt([&] { *file = std::make_unique<Reader>(*this, path); });
}

Status RocksFiles::NewWritableFile(Path path, Opening, std::unique_ptr<rocksdb::FSWritableFile>* file, Debug) {
  return attempt([&] { *file = std::make_unique<Writer>(*this, path); });
}

Status RocksFiles::NewDirectory(Path, Io, std::unique_ptr<rocksdb::FSDirectory>* folder, Debug) {
  struct Unsynced final : rocksdb::FSDirectory {
    Status Fsync(Io, Debug) override { return Status::OK(); }
    Status Close(Io, Debug) override { return Status::OK(); }
  };
  *folder = std::make_unique<Unsynced>();
  return Status::OK();
}

Status RocksFiles::FileExists(Path path, Io, Debug) { return files_.status(path) ? Status::OK() : Status::NotFound(); }

Status RocksFiles::GetChildren(Path folder, Io, std::vector<std::string>* names, Debug) {
  return attempt([&] { *names = files_.list(folder); });
}

Status RocksFiles::DeleteFile(Path path, Io, Debug) {
  return attempt([&] { files_.remove(path); });
}

Status RocksFiles::CreateDir(Path path, Io, Debug) {
  return attempt([&] { files_.create_folder(path); });
}

Status RocksFiles::GetFileSize(Path path, Io, std::uint64_t* size, Debug) {
  const std::optional<FileStatus> status = files_.status(path);
  if (status) *size = status->size;
  return status ? Status::OK() : Status::PathNotFound();
}

Status RocksFiles::RenameFile(Path from, Path to, Io, Debug) {
  return attempt([&] { files_.rename(from, to); });
}

Status RocksFiles::LinkFile(Path from, Path to, Io, Debug) {
  return attempt([&] { files_.link(from, to); });
}

Status RocksFiles::GetAbsolutePath(Path path, Io, std::string* absolute, Debug) {
  *absolute = path;
  return Status::OK();
}

}  // namespace weir::detail
