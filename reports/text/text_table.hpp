// A table with aligned columns for a terminal.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "reports/document/document.hpp"

namespace flopworth::reports {

class TextTable {
 public:
  explicit TextTable(std::vector<TableColumn> columns);

  // Replaces control characters in `cells`. A short row is padded with empty cells.
  void add_row(std::vector<std::string> cells);

  // A header line, unless all titles are empty, and one line per row.
  std::string render(std::size_t indent = 0) const;

 private:
  std::vector<TableColumn> columns_;
  std::vector<std::size_t> widths_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace flopworth::reports
