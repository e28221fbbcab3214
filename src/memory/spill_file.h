#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "weir/error.h"
#include "weir/file_system.h"

namespace weir {
class Clock;
}

namespace weir::detail {

/// Spilled data could not be read back. What made it can run again.
class DataLost : public TransientError {
 public:
  using TransientError::TransientError;
};

/// Frames of bytes in a file that has no name. A frame has a header with its sizes and a checksum, and may be
/// compressed. One thread at a time writes, and any may read what has been flushed.
class SpillFile {
 public:
  SpillFile(std::unique_ptr<TemporaryFile> file, Clock& clock) : file_(std::move(file)), clock_(clock) {}

  /// Where the next frame will start.
  std::uint64_t size() const { return flushed_ + pending_.size(); }

  void write(std::string_view frame);
  void flush();

  /// The frame at `offset`, which moves to the next. The view is into `scratch`. Throws `DataLost`.
  std::string_view read(std::uint64_t& offset, std::string& scratch);
  void skip(std::uint64_t& offset);

  /// Whether a read has failed, which casts doubt on the whole file.
  bool damaged() const { return damaged_; }

 private:
  struct Header;

  bool compression_pays() const;
  std::size_t compress(std::string_view frame, char* into);
  Header read_header(std::uint64_t offset);
  void read_exactly(std::uint64_t offset, std::span<char> into);
  [[noreturn]] void lose(std::string_view cause);

  std::unique_ptr<TemporaryFile> file_;
  Clock& clock_;
  std::string pending_;
  std::atomic<std::uint64_t> flushed_ = 0;
  std::uint64_t frames_ = 0;
  std::atomic<bool> damaged_ = false;

  // Running sums, which fade.
  double bytes_written_ = 0;
  double seconds_writing_ = 0;
  double bytes_saved_ = 0;
  double seconds_compressing_ = 0;
};

/// Lends out spill files, so that there are few of them and writers do not wait for one another. A file is gone as soon
/// as nothing that was written to it is held.
class SpillFiles {
 public:
  SpillFiles(std::shared_ptr<FileSystem> files, std::shared_ptr<Clock> clock, std::string folder);

  std::shared_ptr<SpillFile> borrow();

  /// Not for a file that could not be written.
  void give_back(const std::shared_ptr<SpillFile>& file);

 private:
  std::shared_ptr<FileSystem> files_;
  std::shared_ptr<Clock> clock_;
  std::string folder_;
  std::mutex mutex_;
  std::vector<std::weak_ptr<SpillFile>> idle_;
};

}  // namespace weir::detail
