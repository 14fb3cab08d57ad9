#include "results/importers/shoc/table.hpp"

#include <algorithm>
#include <format>

#include "common/input/input_error.hpp"

namespace flopworth::results::shoc {

Table::Table(const std::filesystem::path& path, std::string_view key_column)
    : path_(path), sheet_(load_sheet(path, key_column)) {
  for (const std::string& title : sheet_.header.cells) {
    const std::string name = parse_column_title(title).name;
    if (!name.empty() && has_column(name)) {
      throw_input_error(format_location(sheet_.header),
                        std::format("the column '{}' appears twice", title));
    }
    columns_.push_back(name);
  }
  while (columns_.back().empty()) {
    columns_.pop_back();
  }
  for (const SheetRow& row : sheet_.rows) {
    if (row.cells.size() < columns_.size()) {
      throw_input_error(format_location(row),
                        std::format("{} cells under {} columns. The row may be truncated",
                                    row.cells.size(), columns_.size()));
    }
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      const std::string location = std::format("{}, cell {}", format_location(row), i + 1);
      if (!row.cells[i].empty() && (i >= columns_.size() || columns_[i].empty())) {
        throw_input_error(location,
                          "its column has no title. A stray separator may have shifted the row");
      }
      if (row.cells[i].size() > max_name_bytes) {
        throw_input_error(location,
                          std::format("longer than the limit of {} bytes", max_name_bytes));
      }
    }
  }
}

bool Table::has_column(std::string_view column) const {
  return std::ranges::contains(columns_, column);
}

std::string Table::get_cell(const SheetRow& row, std::string_view column) const {
  const auto found = std::ranges::find(columns_, column);
  return found == columns_.end() ? "" : row.cells.at(found - columns_.begin());
}

std::string Table::format_location(const SheetRow& row) const {
  return std::format("{}, line {}", path_.string(), row.line);
}

}  // namespace flopworth::results::shoc
