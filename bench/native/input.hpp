#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <string>

#include "machine.hpp"

namespace bench {

/// A file of lines, mapped until the process ends. A readable page lies on either side, so wide loads may overrun.
class Input {
 public:
  explicit Input(const std::string& path) {
    struct stat status{};
    const int file = open(path.c_str(), O_RDONLY);
    if (file < 0 || fstat(file, &status) != 0) fail("--input");
    size_ = status.st_size;
    begin_ = map_aligned(size_, PROT_READ);
    if (size_ > 0 && mmap(begin_, size_, PROT_READ, MAP_SHARED | MAP_FIXED, file, 0) == MAP_FAILED) fail("mmap");
    close(file);
    if (size_ > 0 && begin_[size_ - 1] != '\n') {
      std::fputs("the input must end with a newline\n", stderr);
      _exit(1);
    }
  }

  u64 size() const { return size_; }
  const char* end() const { return begin_ + size_; }

  /// The first line that starts at or after `offset`, or else `end()`.
  const char* line_at(u64 offset) const {
    if (offset == 0) return begin_;
    if (offset >= size_) return end();
    return static_cast<const char*>(rawmemchr(begin_ + offset - 1, '\n')) + 1;
  }

  /// Unmaps consumed pages while the threads still run, not serially at exit. They stay readable.
  void release(const char* from, const char* to) const {
    const u64 first_page = (from - begin_ + page_size - 1) / page_size;
    const u64 end_page = (to - begin_) / page_size;
    if (first_page >= end_page) return;
    madvise(begin_ + first_page * page_size, (end_page - first_page) * page_size, MADV_DONTNEED);
  }

 private:
  char* begin_ = nullptr;
  u64 size_ = 0;
};

}  // namespace bench
