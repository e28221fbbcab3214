#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "io/listing.h"
#include "weir/detail/runtime/batch_of.h"
#include "weir/detail/runtime/operator.h"

namespace weir::detail {

/// Turns a source's lines into records. Each task has its own.
class LineParser {
 public:
  virtual ~LineParser() = default;

  /// Called before any of a file's lines. Returns the offset from which lines are records.
  virtual std::uint64_t start_file(InputFile& /*file*/, const ListedFile& /*listed*/) { return 0; }

  /// The lines lie in order in one buffer, with some bytes to spare after the last. The batch may borrow from them.
  virtual Batch& parse(std::span<const std::string_view> lines) = 0;

  /// Turns a row of the last batch into its line's place among the last lines, or names the line that it refused.
  virtual void trace(Origin& /*origin*/) const {}
};

using LineParserFactory = std::function<std::unique_ptr<LineParser>(MemoryBudget&)>;

/// Each line is a record.
class PlainLines final : public LineParser {
 public:
  Batch& parse(std::span<const std::string_view> lines) override {
    batch_.clear();
    batch_.reserve(lines.size());
    for (const std::string_view line : lines) batch_.add_loan(line);
    return batch_;
  }

 private:
  BatchOf<Text> batch_;
};

}  // namespace weir::detail
