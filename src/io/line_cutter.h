#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "weir/detail/memory/budget.h"
#include "weir/file_system.h"
#include "weir/options.h"

namespace weir::detail {

inline constexpr std::size_t line_limit = 256 << 20;

/// Cuts bytes, as they arrive, into batches of lines, which are views of its buffer.
///
/// With the delimiter "\n", a line ends at LF, CRLF or CR. A byte-order mark at the very start is dropped.
class LineCutter {
 public:
  using Emit = std::function<void(std::span<const std::string_view> lines)>;
  static constexpr std::uint64_t endless = std::numeric_limits<std::uint64_t>::max();

  LineCutter(MemoryBudget& budget, std::string delimiter, TextOptions options, Emit emit);

  /// Takes the lines that start from offset `begin` up to `end`. Reading must go on from `next_read()`, which is one
  /// byte early, to see whether a line starts at `begin`.
  void restart(std::uint64_t begin, std::uint64_t end);

  /// Room for up to `wanted` bytes from `next_read()`.
  std::span<char> space(std::size_t wanted);

  /// Emits the lines that `count` more bytes complete. 0 is the end of the input, which completes the last.
  void add(std::size_t count);

  /// Both of those, for a file that had this size when it was listed. Returns false at its end.
  bool read_from(InputFile& file, std::uint64_t size, std::size_t wanted);

  std::uint64_t offset_of(const char* byte) const { return base_ + (byte - buffer_.data()); }
  std::uint64_t next_read() const { return base_ + filled_; }

  /// All lines that start before this offset have been emitted.
  std::uint64_t progress() const { return base_ + line_; }

  /// How many lines came before the batch that is being emitted.
  std::uint64_t lines_before() const { return lines_before_; }

  /// "line 7" after an error: the line that it refused, or else `row` of its batch. `earlier` lines precede its first.
  std::string spell_line(std::optional<std::size_t> row, std::uint64_t earlier) const;

 private:
  void cut_at_line_ends();
  void cut_at_delimiter();
  void end_line(std::size_t end, std::size_t next);
  void emit();
  [[noreturn]] void refuse(std::size_t row, const std::string& cause);

  std::string delimiter_;
  TextOptions options_;
  Emit emit_;
  Reservation memory_;
  std::vector<char> buffer_;
  std::vector<std::uint64_t> masks_;
  std::vector<std::string_view> lines_;

  std::uint64_t base_ = 0;  // the offset of the buffer's first byte
  std::uint64_t end_ = endless;
  std::uint64_t lines_before_ = 0;
  std::optional<std::size_t> refused_row_;

  // Places in the buffer, in order.

  std::size_t line_ = 0;
  std::size_t scanned_ = 0;
  std::size_t filled_ = 0;

  bool skipping_ = false;  // the line at hand belongs to the split before
  bool after_cr_ = false;
};

}  // namespace weir::detail
