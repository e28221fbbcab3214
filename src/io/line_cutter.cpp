#include "io/line_cutter.h"

#include <algorithm>
#include <bit>

#include "base/errors.h"
#include "base/utf8.h"
#include "weir/detail/byte_set.h"

namespace weir::detail {

LineCutter::LineCutter(MemoryBudget& budget, std::string delimiter, TextOptions options, Emit emit)
    : delimiter_(std::move(delimiter)),
      options_(options),
      emit_(std::move(emit)),
      memory_(budget, "one line of text") {}

void LineCutter::restart(std::uint64_t begin, std::uint64_t end) {
  skipping_ = begin > 0;
  after_cr_ = false;
  base_ = begin - skipping_;
  end_ = end;
  lines_before_ = line_ = scanned_ = filled_ = 0;
}

std::span<char> LineCutter::space(std::size_t wanted) {
  if (skipping_) line_ = scanned_;
  if (line_ > 0) {
    std::copy_n(buffer_.data() + line_, filled_ - line_, buffer_.data());
    base_ += line_;
    scanned_ -= line_;
    filled_ -= line_;
    line_ = 0;
  }
  if (filled_ > line_limit) refuse(0, "the line is longer than the limit of " + spell_bytes(line_limit));
  // Parsers load whole words, also at the end of the last line.
  constexpr std::size_t spare = 16;
  if (buffer_.size() < filled_ + wanted + spare) {
    memory_.require(filled_);
    buffer_.resize(filled_ + wanted + spare);
  }
  return {buffer_.data() + filled_, wanted};
}

void LineCutter::add(std::size_t count) {
  filled_ += count;
  if (count == 0) {
    if (line_ < filled_) end_line(filled_, filled_);
  } else if (delimiter_ == "\n") {
    cut_at_line_ends();
  } else {
    cut_at_delimiter();
  }
  emit();
}

bool LineCutter::read_from(InputFile& file, std::uint64_t size, std::size_t wanted) {
  const std::uint64_t offset = next_read();
  wanted = std::min(wanted, size - offset);
  const std::size_t count = wanted == 0 ? 0 : file.read_at(offset, space(wanted));
  if (count == 0 && wanted > 0) fail("the file has shrunk from ", size, " bytes while it was being read");
  add(count);
  return count > 0;
}

void LineCutter::cut_at_line_ends() {
  static constexpr ByteSet line_ends("\r\n");
  masks_.resize((filled_ - scanned_ + 63) / 64);
  line_ends.match({buffer_.data() + scanned_, filled_ - scanned_}, masks_.data());
  for (std::size_t first = scanned_; std::uint64_t mask : masks_) {
    for (; mask; mask &= mask - 1) {
      const std::size_t at = first + std::countr_zero(mask);
      const bool is_cr = buffer_[at] == '\r';
      // A line goes out at its CR, without waiting to see whether an LF follows.
      if (std::exchange(after_cr_, is_cr) && !is_cr && at == line_) {
        ++line_;
      } else {
        end_line(at, at + 1);
      }
    }
    first += 64;
  }
  scanned_ = filled_;
  if (line_ < filled_) after_cr_ = false;
}

void LineCutter::cut_at_delimiter() {
  const std::string_view text(buffer_.data(), filled_);
  for (std::size_t at = text.find(delimiter_, scanned_); at != std::string_view::npos;
       at = text.find(delimiter_, line_)) {
    end_line(at, at + delimiter_.size());
  }
  // The bytes at the end may be the start of a delimiter.
  scanned_ = std::max(line_, filled_ - std::min(filled_, delimiter_.size() - 1));
}

void LineCutter::end_line(std::size_t end, std::size_t next) {
  constexpr std::size_t batch_lines = 256;
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (skipping_ || progress() >= end_) [[unlikely]] {
    skipping_ = false;
  } else {
    std::string_view line(buffer_.data() + line_, end - line_);
    if (progress() == 0 && line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
    lines_.push_back(line);
    if (lines_.size() == batch_lines) emit();
  }
  line_ = next;
}

void LineCutter::emit() {
  if (lines_.empty()) return;
  if (options_.require_utf8 && !is_utf8({lines_.front().begin(), lines_.back().end()})) {
    if (const auto bad = std::ranges::find_if_not(lines_, is_utf8); bad != lines_.end()) {
      refuse(bad - lines_.begin(),
             "the text is not UTF-8; convert it, or read it as lines with TextOptions::require_utf8 off");
    }
  }
  emit_(lines_);
  lines_before_ += lines_.size();
  lines_.clear();
}

void LineCutter::refuse(std::size_t row, const std::string& cause) {
  refused_row_ = row;
  throw Error(cause);
}

std::string LineCutter::spell_line(std::optional<std::size_t> row, std::uint64_t earlier) const {
  if (refused_row_) row = refused_row_;
  return concat("line ", earlier + lines_before_ + row.value_or(0) + 1, row ? "" : " or later");
}

}  // namespace weir::detail
