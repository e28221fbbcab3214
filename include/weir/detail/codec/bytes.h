#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace weir::detail {

class ByteWriter {
 public:
  /// Adds `count` bytes for the caller to fill.
  char* extend(std::size_t count) {
    if (buffer_.size() - size_ < count) [[unlikely]] {
      grow(count);
    }
    size_ += count;
    return buffer_.data() + size_ - count;
  }

  /// Takes back the last `count` bytes.
  void retract(std::size_t count) { size_ -= count; }

  void write(std::string_view bytes) { bytes.copy(extend(bytes.size()), bytes.size()); }

  template <class Number>
  void write_fixed(Number number) {
    std::memcpy(extend(sizeof number), &number, sizeof number);
  }

  /// Seven bits to a byte, lowest first.
  void write_size(std::uint64_t size) {
    for (; size >= 128; size >>= 7) write_fixed(static_cast<std::uint8_t>(size | 128));
    write_fixed(static_cast<std::uint8_t>(size));
  }

  std::size_t size() const { return size_; }
  std::string_view view() const { return {buffer_.data(), size_}; }
  void clear() { size_ = 0; }
  std::string take();

 private:
  void grow(std::size_t count);

  std::string buffer_;
  std::size_t size_ = 0;
};

/// Throws rather than read past its bytes.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view read(std::size_t count) {
    if (count > rest_.size()) [[unlikely]] {
      corrupt("it ends early");
    }
    const std::string_view bytes(rest_.data(), count);
    rest_.remove_prefix(count);
    return bytes;
  }

  template <class Number>
  Number read_fixed() {
    Number number;
    std::memcpy(&number, read(sizeof number).data(), sizeof number);
    return number;
  }

  std::uint64_t read_size() {
    const auto first = read_fixed<std::uint8_t>();
    return first < 128 ? first : read_long_size(first);
  }

  /// The length of a list. Every value takes a byte or more, so a damaged length cannot ask for much memory.
  std::size_t read_count();

  /// One of `choices` alternatives.
  std::size_t read_choice(std::size_t choices);

  std::string_view rest() const { return rest_; }
  bool at_end() const { return rest_.empty(); }
  void expect_end() const;

 private:
  [[noreturn]] static void corrupt(std::string_view cause);
  std::uint64_t read_long_size(std::uint8_t first);

  std::string_view rest_;
};

}  // namespace weir::detail
