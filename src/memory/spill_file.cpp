#include "memory/spill_file.h"

#include <lz4.h>

#include <cstring>

#include "base/errors.h"
#include "base/xxh3.h"
#include "weir/clock.h"

namespace weir::detail {
namespace {

constexpr std::size_t write_size = 256 << 10;

/// A file is never rewritten, so it is retired at this size to let its dead frames go with it.
constexpr std::uint64_t retirement_size = 1 << 30;

double seconds_since(std::chrono::steady_clock::time_point start, Clock& clock) {
  return std::chrono::duration<double>(clock.now() - start).count();
}

void fade_in(double& sum, double sample) { sum = sum * 0.98 + sample; }

}  // namespace

struct SpillFile::Header {
  std::uint64_t stored_size;
  std::uint64_t size;

  /// Of the stored bytes, seeded with `size` and the frame's offset, so that a misplaced frame is caught too.
  std::uint64_t checksum;
};

void SpillFile::write(std::string_view frame) {
  constexpr std::uint64_t trial_every = 64;
  const bool try_compressing = frames_++ % trial_every == 0 || compression_pays();
  const std::uint64_t offset = size();
  const std::size_t start = pending_.size();
  pending_.resize_and_overwrite(start + sizeof(Header) + frame.size(), [&](char* bytes, std::size_t) {
    char* stored = bytes + start + sizeof(Header);
    std::size_t stored_size = try_compressing ? compress(frame, stored) : 0;
    if (stored_size == 0) stored_size = frame.copy(stored, frame.size());
    const Header header{stored_size, frame.size(), xxh3({stored, stored_size}, frame.size() ^ offset << 32)};
    std::memcpy(bytes + start, &header, sizeof header);
    return start + sizeof header + stored_size;
  });
  if (pending_.size() >= write_size) flush();
}

/// It pays when the disk would take longer over the bytes saved than LZ4 takes to save them. So a spill that the page
/// cache absorbs goes as it is, and one that meets a slow disk is compressed.
bool SpillFile::compression_pays() const {
  return bytes_saved_ * seconds_writing_ > seconds_compressing_ * bytes_written_;
}

/// Returns 0 unless the frame shrinks.
std::size_t SpillFile::compress(std::string_view frame, char* into) {
  if (frame.size() < 2 || frame.size() > LZ4_MAX_INPUT_SIZE) return 0;
  const auto start = clock_.now();
  const auto size = static_cast<int>(frame.size());
  const int stored_size = LZ4_compress_default(frame.data(), into, size, size - 1);
  fade_in(seconds_compressing_, seconds_since(start, clock_));
  fade_in(bytes_saved_, stored_size > 0 ? size - stored_size : 0);
  return stored_size;
}

void SpillFile::flush() {
  const auto start = clock_.now();
  try {
    file_->append(pending_);
  } catch (const TransientError&) {
    throw;
  } catch (const Error& error) {
    fail(error.what(), "; the job needs room on disk for what exceeds its memory, so free some or set --temp-dir");
  }
  fade_in(seconds_writing_, seconds_since(start, clock_));
  fade_in(bytes_written_, static_cast<double>(pending_.size()));
  flushed_ += pending_.size();
  pending_.clear();
  if (pending_.capacity() > 4 * write_size) pending_.shrink_to_fit();
}

std::string_view SpillFile::read(std::uint64_t& offset, std::string& scratch) {
  const Header header = read_header(offset);
  const bool compressed = header.stored_size < header.size;
  scratch.resize(std::max(scratch.size(), header.stored_size + (compressed ? header.size : 0)));
  read_exactly(offset + sizeof header, {scratch.data(), header.stored_size});
  if (xxh3({scratch.data(), header.stored_size}, header.size ^ offset << 32) != header.checksum)
    lose("its checksum is wrong");
  offset += sizeof header + header.stored_size;
  if (!compressed) return {scratch.data(), header.size};
  char* frame = scratch.data() + header.stored_size;
  const auto size = static_cast<int>(header.size);
  if (LZ4_decompress_safe(scratch.data(), frame, static_cast<int>(header.stored_size), size) != size)
    lose("it does not decompress");
  return {frame, header.size};
}

void SpillFile::skip(std::uint64_t& offset) { offset += sizeof(Header) + read_header(offset).stored_size; }

SpillFile::Header SpillFile::read_header(std::uint64_t offset) {
  constexpr std::uint64_t best_ratio = 255;
  Header header{};
  read_exactly(offset, {reinterpret_cast<char*>(&header), sizeof header});
  // Checked before the sizes are trusted with an allocation.
  if (header.stored_size > flushed_ || header.size < header.stored_size ||
      header.size / best_ratio > header.stored_size) {
    lose("its header is wrong");
  }
  return header;
}

void SpillFile::read_exactly(std::uint64_t offset, std::span<char> into) {
  while (!into.empty()) {
    std::size_t count = 0;
    try {
      count = file_->read_at(offset, into);
    } catch (const Error& error) {
      lose(error.what());
    }
    if (count == 0) lose("its file ends early");
    offset += count;
    into = into.subspan(count);
  }
}

void SpillFile::lose(std::string_view cause) {
  damaged_ = true;
  throw DataLost(concat("a block that was spilled to disk is lost: ", cause));
}

SpillFiles::SpillFiles(std::shared_ptr<FileSystem> files, std::shared_ptr<Clock> clock, std::string folder)
    : files_(std::move(files)), clock_(std::move(clock)), folder_(std::move(folder)) {}

std::shared_ptr<SpillFile> SpillFiles::borrow() {
  for (const std::scoped_lock lock(mutex_); !idle_.empty();) {
    auto file = idle_.back().lock();
    idle_.pop_back();
    if (file && !file->damaged()) return file;
  }
  return std::make_shared<SpillFile>(files_->create_temporary(folder_), *clock_);
}

void SpillFiles::give_back(const std::shared_ptr<SpillFile>& file) {
  const std::scoped_lock lock(mutex_);
  if (file->size() < retirement_size) idle_.push_back(file);
}

}  // namespace weir::detail
