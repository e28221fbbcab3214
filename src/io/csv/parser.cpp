#include "io/csv/parser.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/errors.h"
#include "io/csv/layout.h"
#include "io/csv/split.h"
#include "weir/detail/byte_set.h"

namespace weir::detail {
namespace {

/// The places of the separators in a run of lines, found all at once.
class Separators {
 public:
  void find(std::string_view text, char separator) {
    masks_.resize((text.size() + 63) / 64);
    ByteSet({&separator, 1}).match(text, masks_.data());
    // Each mask writes a fixed number of places, right or not, so that the loop's length can be predicted.
    constexpr int burst = 8;
    places_.resize(std::max(places_.size(), text.size() + burst + 1));
    std::uint32_t* next = places_.data();
    for (std::uint32_t base = 0; std::uint64_t mask : masks_) {
      while (mask) {
#pragma GCC unroll 8
        for (int step = 0; step < burst; ++step) {
          *next = base + std::countr_zero(mask | std::uint64_t{1} << 63);
          next += mask != 0;
          mask &= mask - 1;
        }
      }
      base += 64;
    }
    *next = UINT32_MAX;
    end_ = next;
  }

  /// Ascending, and ended by one that is past everything.
  const std::uint32_t* begin() const { return places_.data(); }
  const std::uint32_t* end() const { return end_; }

 private:
  std::vector<std::uint64_t> masks_;
  std::vector<std::uint32_t> places_;
  const std::uint32_t* end_ = nullptr;
};

class CsvParser final : public LineParser {
 public:
  CsvParser(CsvRows rows, CsvOptions options, MemoryBudget& budget)
      : rows_(rows),
        options_(options),
        budget_(budget),
        columns_(rows.type->schema()),
        batch_(rows.type->make_batch(chain_batch_bytes)) {}

  std::uint64_t start_file(InputFile& file, const ListedFile& listed) override {
    layout_ = find_layout(file, listed, columns_, options_, budget_);
    return layout_.first_row;
  }

  Batch& parse(std::span<const std::string_view> lines) override {
    batch_->clear();
    arena_.clear();
    line_of_row_.clear();
    cut(lines);
    try {
      rows_.build(cells_.data(), line_of_row_.size(), *batch_);
    } catch (const BadCell& bad) {
      refuse_cell(bad);
    }
    return *batch_;
  }

  void trace(Origin& origin) const override {
    if (origin.row) origin.row = line_of_row_[*origin.row];
    if (refused_line_) origin.row = refused_line_;
  }

 private:
  void cut(std::span<const std::string_view> lines) {
    const std::size_t width = columns_.names.size();
    const std::span<const std::uint32_t> column_of = layout_.column_of;
    const std::size_t gaps = column_of.size() - 1;
    const std::string_view text(lines.front().begin(), lines.back().end());
    const bool any_quotes = text.contains('"');
    separators_.find(text, layout_.separator);
    // Cells that are not wanted land just past their row, where the next row or this spare one takes them.
    cells_.resize(lines.size() * width + 1);

    Cell* row = cells_.data();
    const std::uint32_t* gap = separators_.begin();
    for (std::uint32_t number = 0; number < lines.size(); ++number) {
      const std::string_view line = lines[number];
      auto start = static_cast<std::uint32_t>(line.data() - text.data());
      const auto end = static_cast<std::uint32_t>(start + line.size());
      const bool right_count =
          std::cmp_less_equal(gaps, separators_.end() - gap) && gap[gaps] > end && (gaps == 0 || gap[gaps - 1] < end);
      const bool may_be_blank =
          line.empty() || static_cast<unsigned char>(line.front()) <= ' ' || line.front() == layout_.separator;
      if (right_count && !may_be_blank && !(any_quotes && line.contains('"'))) [[likely]] {
        for (const std::uint32_t column : column_of.first(gaps)) {
          row[column] = {text.data() + start, *gap - start, false};
          start = *gap++ + 1;
        }
        row[column_of.back()] = {text.data() + start, end - start, false};
      } else {
        while (*gap < end) ++gap;
        if (!cut_carefully(line, number, row)) continue;
      }
      row += width;
      line_of_row_.push_back(number);
    }
  }

  /// Returns false for an empty row.
  bool cut_carefully(std::string_view line, std::uint32_t number, Cell* row) {
    if (const std::string_view wrong = split_line(line, layout_.separator, arena_, loose_); !wrong.empty())
      refuse(number, std::string(wrong));
    const std::size_t expected = layout_.column_of.size();
    // Some programs end every line with a separator.
    if (loose_.size() == expected + 1 && !loose_.back().quoted && loose_.back().size == 0) loose_.pop_back();
    const bool blank =
        std::ranges::all_of(loose_, [](const Cell& cell) { return !cell.quoted && cell.text().empty(); });
    if (blank && (!columns_.all_optional || loose_.size() != expected)) return false;
    if (loose_.size() != expected) {
      refuse(number,
             concat("the line has ", counted(loose_.size(), "cell"), " separated by '", layout_.separator, "', but ",
                    layout_.first_row ? "the header has " : "no header names the fields, and a row has ", expected));
    }
    for (std::size_t cell = 0; cell < expected; ++cell) row[layout_.column_of[cell]] = loose_[cell];
    return true;
  }

  [[noreturn]] void refuse_cell(const BadCell& bad) {
    constexpr std::size_t longest = 60;
    const std::size_t width = columns_.names.size();
    const std::size_t index = bad.cell - cells_.data();
    const std::string& name = columns_.names[index % width];
    const auto place = std::ranges::find(layout_.column_of, index % width) - layout_.column_of.begin();
    const std::string_view value = bad.cell->text();
    refuse(line_of_row_[index / width],
           concat("in column ", place + 1, name.empty() ? "" : concat(" (", name, ')'), ", \"",
                  value.substr(0, longest), value.size() > longest ? "...\" " : "\" ", bad.cause));
  }

  [[noreturn]] void refuse(std::size_t line, const std::string& cause) {
    refused_line_ = line;
    throw Error(cause);
  }

  CsvRows rows_;
  CsvOptions options_;
  MemoryBudget& budget_;
  Columns columns_;
  Layout layout_;
  BatchPtr batch_;
  Separators separators_;
  std::vector<Cell> cells_;
  std::vector<Cell> loose_;
  Arena arena_;
  std::vector<std::uint32_t> line_of_row_;
  std::optional<std::size_t> refused_line_;
};

}  // namespace

LineParserFactory csv_parser(CsvRows rows, CsvOptions options) {
  check(options);
  return [=](MemoryBudget& budget) { return std::make_unique<CsvParser>(rows, options, budget); };
}

}  // namespace weir::detail
