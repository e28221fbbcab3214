#pragma once

#include <string>
#include <vector>

namespace weir::plan {

/// A graph drawn down the page, with a row for each node and a lane for each edge, beside a table.
class Drawing {
 public:
  struct Input {
    /// The id of an earlier row.
    int from;

    /// Drawn as a double line.
    bool exchange;

    /// Lines beside the edge that say why.
    std::vector<std::string> notes;
  };

  struct Row {
    int id;
    std::vector<std::string> cells;
    std::vector<Input> inputs;
  };

  void add(Row row) { rows_.push_back(std::move(row)); }

  /// A graph too wide to follow is listed without its lanes.
  std::string draw() const;

 private:
  std::vector<Row> rows_;
};

/// Lines of cells, padded so that the columns line up.
std::vector<std::string> align(const std::vector<std::vector<std::string>>& table);

}  // namespace weir::plan
