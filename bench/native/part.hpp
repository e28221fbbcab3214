#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <charconv>
#include <cstddef>
#include <cstring>
#include <string>
#include <string_view>

#include "machine.hpp"

namespace bench {

/// A number and its comma, formatted once for the many rows that start with it.
struct RowPrefix {
  explicit RowPrefix(u64 value) {
    char* end = std::to_chars(text, text + sizeof text - 1, value).ptr;
    *end = ',';
    size = end + 1 - text;
  }

  char text[32] = {};
  std::size_t size;
};

/// One thread's output file. Numbers skip the check for room, so a row may hold at most `slack` bytes of them.
class Part {
 public:
  Part(const std::string& folder, std::size_t index) {
    mkdir(folder.c_str(), 0777);  // if this matters and fails, so does open
    file_ = open((folder + "/part-" + std::to_string(index)).c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0666);
    if (file_ < 0) fail("--output");
  }

  Part(const Part&) = delete;
  Part& operator=(const Part&) = delete;

  ~Part() {
    flush();
    close(file_);
  }

  void field(std::string_view text) {
    if (used() + text.size() > capacity) flush();
    if (text.size() > capacity) {
      write_all(text);
    } else {
      std::memcpy(cursor_, text.data(), text.size());
      cursor_ += text.size();
    }
    *cursor_++ = ',';
  }

  void field(const RowPrefix& prefix) {
    std::memcpy(cursor_, prefix.text, sizeof prefix.text);  // a fixed size makes this one instruction
    cursor_ += prefix.size;
  }

  void field(u64 value) { put_number(value, ','); }

  void last_field(u64 value) {
    put_number(value, '\n');
    if (used() > capacity) flush();
  }

 private:
  static constexpr std::size_t capacity = 256 << 10;
  static constexpr std::size_t slack = 256;

  /// One digit a byte, the first in the lowest. Each step halves all the lanes at once, dividing by multiplication.
  static u64 eight_digits(u64 value) {
    const u64 quads = (value / 10'000) | ((value % 10'000) << 32);
    const u64 hundreds = ((quads * 10'486) >> 20) & 0x0000007f0000007f;
    const u64 pairs = ((quads - 100 * hundreds) << 16) | hundreds;
    const u64 tens = ((pairs * 103) >> 10) & 0x000f000f000f000f;
    return ((pairs - 10 * tens) << 8) | tens;
  }

  void put_number(u64 value, char separator) {
    char* end = cursor_;
    if (value > 0 && value < 100'000'000) {
      const u64 digits = eight_digits(value);
      const u64 leading_zeros = _tzcnt_u64(digits) / 8;
      const u64 text = (digits | 0x3030303030303030) >> (8 * leading_zeros);
      std::memcpy(end, &text, sizeof text);
      end += sizeof text - leading_zeros;
    } else {
      end = std::to_chars(end, end + 20, value).ptr;
    }
    *end = separator;
    cursor_ = end + 1;
  }

  std::size_t used() const { return cursor_ - buffer_; }

  void flush() {
    write_all({buffer_, used()});
    cursor_ = buffer_;
  }

  void write_all(std::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t written = write(file_, bytes.data(), bytes.size());
      if (written < 0) fail("write");
      bytes.remove_prefix(written);
    }
  }

  int file_;
  char buffer_[capacity + slack];
  char* cursor_ = buffer_;
};

}  // namespace bench
