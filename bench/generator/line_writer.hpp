#pragma once

#include <cerrno>
#include <charconv>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <fstream>
#include <iterator>
#include <string>
#include <string_view>
#include <system_error>

namespace bench {

/// Builds a text file piece by piece. Throws std::system_error if the file cannot be written.
class LineWriter {
 public:
  explicit LineWriter(const std::string& path) : path_(path), file_(path, std::ios::binary) { check(); }

  LineWriter& put(char letter) {
    buffer_ += letter;
    return *this;
  }

  LineWriter& put(std::string_view text) {
    buffer_ += text;
    return *this;
  }

  LineWriter& number(std::integral auto value) {
    char digits[24];
    buffer_.append(digits, std::to_chars(digits, std::end(digits), value).ptr);
    return *this;
  }

  /// The last `width` digits of `value`, with leading zeros.
  LineWriter& padded(std::uint64_t value, std::size_t width) {
    buffer_.append(width, '0');
    for (std::size_t place = 1; place <= width; ++place) {
      buffer_[buffer_.size() - place] = static_cast<char>('0' + value % 10);
      value /= 10;
    }
    return *this;
  }

  void end_line() {
    buffer_ += '\n';
    if (buffer_.size() >= flush_size) flush();
  }

  std::uint64_t size() const { return flushed_ + buffer_.size(); }

  /// The file is incomplete until this returns.
  void close() {
    flush();
    file_.close();
    check();
  }

 private:
  static constexpr std::size_t flush_size = 1 << 20;

  void flush() {
    file_ << buffer_;
    check();
    flushed_ += buffer_.size();
    buffer_.clear();
  }

  void check() const {
    if (!file_) throw std::system_error(errno, std::generic_category(), path_);
  }

  std::string path_;
  std::ofstream file_;
  std::string buffer_;
  std::uint64_t flushed_ = 0;
};

}  // namespace bench
