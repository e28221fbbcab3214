#include "plan/explain/drawing.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <ranges>

#include "base/strings.h"

namespace weir::plan {
namespace {

constexpr std::size_t most_lanes = 16;

/// An edge on its way down to the row `to`.
struct Edge {
  int to;
  bool exchange;
};

/// Beside a node's own row, and beside the notes above it.
struct Margin {
  std::string node;
  std::string notes;
};

std::size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });
}

std::string pad(std::string text, std::size_t width) { return text.append(width - width_of(text), ' '); }

/// The piece of line in a lane, by whether it runs up, down, left and right.
std::string_view glyph(bool up, bool down, bool left, bool right, bool exchange) {
  constexpr std::array<std::string_view, 8> single{" ", "╮", "╯", "│", "─", "┬", "┴", "┼"};
  constexpr std::array<std::string_view, 8> twice{" ", "╖", "╜", "║", "─", "╥", "╨", "╫"};
  return (exchange ? twice : single)[4 * (left && right) + 2 * up + down];
}

class Lanes {
 public:
  /// Ends the edges into `id` and starts `leaving`. The node takes the first lane that led to it, or a free one.
  Margin pass(int id, const std::vector<Edge>& leaving) {
    const Slots above = slots_;
    const auto arrives = [&](const std::optional<Edge>& edge) { return edge && edge->to == id; };
    std::size_t home = std::ranges::find_if(above, arrives) - above.begin();
    if (home == above.size()) home = free_lane(above, 0);

    std::size_t reach = home;
    for (std::size_t lane = 0; lane < slots_.size(); ++lane) {
      if (arrives(slots_[lane])) slots_[reach = lane].reset();
    }
    for (std::size_t lane = home; const Edge& edge : leaving) {
      if (lane >= slots_.size()) slots_.resize(lane + 1);
      slots_[lane] = edge;
      reach = std::max(reach, lane);
      lane = free_lane(above, lane + 1);
    }

    Margin margin;
    for (std::size_t lane = 0; lane < std::max(slots_.size(), home + 1); ++lane) {
      const auto up = at(above, lane);
      const auto down = at(slots_, lane);
      const bool exchange = (up && up->exchange) || (down && down->exchange);
      const bool right = home <= lane && lane < reach;
      margin.node += lane == home ? "●" : glyph(up.has_value(), down.has_value(), lane > home, right, exchange);
      margin.node += right ? "─" : " ";
      margin.notes += detail::concat(up ? glyph(true, true, false, false, up->exchange) : " ", ' ');
    }
    return margin;
  }

  std::size_t width() const { return slots_.size(); }

 private:
  using Slots = std::vector<std::optional<Edge>>;

  static std::optional<Edge> at(const Slots& slots, std::size_t lane) {
    return lane < slots.size() ? slots[lane] : std::nullopt;
  }

  static std::size_t free_lane(const Slots& slots, std::size_t lane) {
    while (at(slots, lane)) ++lane;
    return lane;
  }

  Slots slots_;
};

std::vector<Margin> draw_margins(const std::vector<Drawing::Row>& rows) {
  std::map<int, std::vector<Edge>> leaving;
  for (const Drawing::Row& row : rows) {
    for (const Drawing::Input& input : row.inputs) leaving[input.from].push_back({row.id, input.exchange});
  }
  Lanes lanes;
  std::vector<Margin> margins;
  for (const Drawing::Row& row : rows) {
    margins.push_back(lanes.pass(row.id, leaving[row.id]));
    if (lanes.width() > most_lanes) return std::vector<Margin>(rows.size());
  }
  return margins;
}

}  // namespace

std::vector<std::string> align(const std::vector<std::vector<std::string>>& table) {
  // One long cell, such as a stage's hundred RDDs, must not push every line's next column off the page.
  constexpr std::size_t widest = 48;
  std::vector<std::size_t> widths;
  for (const auto& cells : table) {
    widths.resize(std::max(widths.size(), cells.size()));
    for (std::size_t column = 0; column < cells.size(); ++column) {
      widths[column] = std::max(widths[column], std::min(width_of(cells[column]), widest));
    }
  }
  std::vector<std::string> lines;
  for (const auto& cells : table) {
    std::string& line = lines.emplace_back();
    for (std::size_t column = 0; column < cells.size(); ++column) {
      const std::string cell = detail::one_line(cells[column]);
      if (widths[column] > 0) line += pad(cell, std::max(widths[column], width_of(cell)) + 2);
    }
    line.resize(line.find_last_not_of(' ') + 1);
  }
  return lines;
}

std::string Drawing::draw() const {
  const std::vector<Margin> margins = draw_margins(rows_);
  std::size_t width = 0;
  for (const Margin& margin : margins) width = std::max(width, width_of(margin.node));
  const auto lines = align(std::views::transform(rows_, &Row::cells) | std::ranges::to<std::vector>());

  std::string page;
  for (const auto& [row, margin, line] : std::views::zip(rows_, margins, lines)) {
    for (const Input& input : row.inputs) {
      for (const std::string& note : input.notes)
        page += detail::concat("  ", pad(margin.notes, width), "   ", detail::one_line(note), '\n');
    }
    page += detail::concat("  ", pad(margin.node, width), ' ', line, '\n');
  }
  return page;
}

}  // namespace weir::plan
