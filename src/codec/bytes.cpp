#include "weir/detail/codec/bytes.h"

#include <algorithm>
#include <utility>

#include "base/errors.h"

namespace weir::detail {

std::string ByteWriter::take() {
  buffer_.resize(std::exchange(size_, 0));
  return std::exchange(buffer_, {});
}

void ByteWriter::grow(std::size_t count) {
  buffer_.resize(std::max({size_ + count, 2 * buffer_.size(), buffer_.capacity()}));
}

std::size_t ByteReader::read_count() {
  const std::uint64_t count = read_size();
  if (count > rest_.size()) corrupt("a list is longer than the data");
  return count;
}

std::size_t ByteReader::read_choice(std::size_t choices) {
  const std::uint64_t choice = read_size();
  if (choice >= choices) corrupt("a tag is out of range");
  return choice;
}

void ByteReader::expect_end() const {
  if (!at_end()) corrupt("bytes are left over");
}

void ByteReader::corrupt(std::string_view cause) { fail("cannot decode a value: ", cause); }

std::uint64_t ByteReader::read_long_size(std::uint8_t first) {
  std::uint64_t size = first & 127;
  for (int shift = 7; shift < 64; shift += 7) {
    const std::uint64_t byte = read_fixed<std::uint8_t>();
    size |= (byte & 127) << shift;
    if (byte < 128) return size;
  }
  corrupt("a size has too many digits");
}

}  // namespace weir::detail
