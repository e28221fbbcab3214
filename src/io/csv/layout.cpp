#include "io/csv/layout.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "base/errors.h"
#include "io/csv/split.h"
#include "io/line_cutter.h"

namespace weir::detail {
namespace {

constexpr std::size_t lines_searched = 20;

struct Line {
  std::string text;
  std::uint64_t end;
};

std::vector<Line> read_top(InputFile& file, const ListedFile& listed, MemoryBudget& budget) {
  std::vector<Line> lines;
  LineCutter cutter(budget, "\n", {.require_utf8 = false}, [&](std::span<const std::string_view> cut) {
    for (const std::string_view line : cut) {
      if (lines.size() < lines_searched) lines.emplace_back(std::string(line), cutter.offset_of(line.end()) + 1);
    }
  });
  while (lines.size() < lines_searched && cutter.read_from(file, listed.size, 4 << 10)) continue;
  return lines;
}

/// "Unit Price", "unit_price" and "unitPrice" are one name.
std::string plain_name(std::string_view name) {
  std::string plain = lower_case(name);
  std::erase_if(plain, [](char byte) { return std::string_view(" \t_-.").contains(byte); });
  return plain;
}

std::vector<std::string> plain_cells(const Line& line, char separator) {
  Arena arena;
  std::vector<Cell> cells;
  std::vector<std::string> names;
  if (!split_line(line.text, separator, arena, cells).empty()) return names;
  // A quote that is left in a cell means that this separator has cut through a quoted one.
  const auto is_cut = [](const Cell& cell) { return !cell.quoted && std::ranges::count(cell.text(), '"') % 2 == 1; };
  if (std::ranges::count_if(cells, is_cut) > 1) return names;
  for (const Cell& cell : cells) names.push_back(plain_name(cell.text()));
  return names;
}

/// A line, read as a header.
struct Match {
  Layout layout;
  std::size_t line;
  std::vector<std::string> missing;
  std::optional<std::string> repeated;
  bool below_rows = false;
};

Match match(const std::vector<std::string>& cells, const Line& line, std::size_t number, char separator,
            const Columns& columns) {
  Match found{{separator, line.end, std::vector<std::uint32_t>(cells.size(), columns.names.size())}, number, {}, {}};
  for (std::uint32_t column = 0; column < columns.names.size(); ++column) {
    const std::string name = plain_name(columns.names[column]);
    const auto cell = std::ranges::find(cells, name);
    if (cell == cells.end()) {
      found.missing.push_back(columns.names[column]);
    } else {
      found.layout.column_of[cell - cells.begin()] = column;
      if (std::ranges::count(cells, name) > 1) found.repeated = columns.names[column];
    }
  }
  return found;
}

std::optional<Layout> by_name(const std::vector<Line>& lines, std::string_view separators, const Columns& columns) {
  const std::size_t wanted = columns.names.size();
  std::optional<Match> best;
  bool rows_above = false;
  for (std::size_t number = 0; number < lines.size(); ++number) {
    bool is_row = false;
    for (const char separator : separators) {
      const std::vector<std::string> cells = plain_cells(lines[number], separator);
      Match found = match(cells, lines[number], number + 1, separator, columns);
      found.below_rows = rows_above;
      // Below lines that could be rows, only a line with every name is taken for a header.
      if (found.missing.size() < (best ? best->missing.size() : wanted) && (found.missing.empty() || !rows_above))
        best = std::move(found);
      // A spreadsheet pads a title with empty cells, but a row may have some too.
      const std::size_t filled = cells.size() - std::ranges::count(cells, "");
      is_row |= cells.size() == wanted && filled >= std::min(wanted, 2UZ);
    }
    rows_above |= is_row;
  }
  if (!best) return std::nullopt;
  if (best->repeated) fail("the header on line ", best->line, " has more than one column named ", *best->repeated);
  if (best->below_rows)
    fail("line ", best->line, " is a header, but a line above it could be a row; remove one of the two");
  if (best->missing.empty()) return best->layout;
  fail("line ", best->line, " looks like a header, but has no column named ", join(best->missing, " or "),
       "; if it is a row, set CsvOptions::header to none");
}

Layout by_position(const std::vector<Line>& lines, std::string_view separators, const Columns& columns) {
  Layout layout{separators.front(), 0, std::vector<std::uint32_t>(columns.names.size())};
  std::ranges::iota(layout.column_of, 0);
  const auto first = std::ranges::find_if(lines, [](const Line& line) { return !plain_name(line.text).empty(); });
  if (first == lines.end() || columns.names.size() == 1) return layout;
  const auto fits = [&](char separator) { return plain_cells(*first, separator).size() == columns.names.size(); };
  if (std::ranges::count_if(separators, fits) > 1) {
    fail("line ", first - lines.begin() + 1,
         " has the right number of cells under several separators; set CsvOptions::separator");
  }
  if (const auto* found = std::ranges::find_if(separators, fits); found != separators.end()) layout.separator = *found;
  return layout;
}

}  // namespace

Layout find_layout(InputFile& file, const ListedFile& listed, const Columns& columns, const CsvOptions& options,
                   MemoryBudget& budget) {
  const std::string_view separators = options.separator ? std::string_view(&options.separator, 1) : ",;\t|";
  const std::vector<Line> lines = read_top(file, listed, budget);
  const auto named =
      options.header == Header::automatic && columns.all_named ? by_name(lines, separators, columns) : std::nullopt;
  return named ? *named : by_position(lines, separators, columns);
}

}  // namespace weir::detail
