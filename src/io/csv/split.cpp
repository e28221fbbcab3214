#include "io/csv/split.h"

#include <algorithm>
#include <string>

namespace weir::detail {
namespace {

Cell cell_of(std::string_view text, bool quoted) {
  return {text.data(), static_cast<std::uint32_t>(text.size()), quoted};
}

std::string undouble(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); at += text[at] == '"' ? 2 : 1) plain += text[at];
  return plain;
}

}  // namespace

std::string_view split_line(std::string_view line, char separator, Arena& arena, std::vector<Cell>& cells) {
  constexpr auto none = std::string_view::npos;
  const std::string_view blanks = separator == '\t' ? " " : " \t";
  cells.clear();
  for (std::size_t start = 0; start <= line.size();) {
    const std::size_t open = line.find_first_not_of(blanks, start);
    if (open == none || line[open] != '"') {
      const std::size_t end = std::min(line.find(separator, start), line.size());
      cells.push_back(cell_of(line.substr(start, end - start), false));
      start = end + 1;
      continue;
    }
    std::size_t close = line.find('"', open + 1);
    while (close != none && line.substr(close).starts_with("\"\"")) close = line.find('"', close + 2);
    if (close == none) return "a quote is not closed on its line; a cell cannot hold a line break";
    const std::string_view inside = line.substr(open + 1, close - open - 1);
    cells.push_back(cell_of(inside.contains('"') ? arena.keep(undouble(inside)) : inside, true));
    const std::size_t end = std::min(line.find_first_not_of(blanks, close + 1), line.size());
    if (end < line.size() && line[end] != separator)
      return "there is text after a closing quote; a quote inside a cell must be doubled";
    start = end + 1;
  }
  return "";
}

}  // namespace weir::detail
