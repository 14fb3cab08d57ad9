// A SHOC CSV file, with cells addressed by column name.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "common/input/spreadsheet.hpp"

namespace flopworth::results::shoc {

class Table {
 public:
  // Throws BadInput, also for a column given twice and for a row that does not fit the header.
  Table(const std::filesystem::path& path, std::string_view key_column);

  const std::vector<std::string>& get_columns() const { return columns_; }  // such as "test_size"
  const std::vector<SheetRow>& get_rows() const { return sheet_.rows; }
  bool has_column(std::string_view column) const;

  // "" where there is no such column.
  std::string get_cell(const SheetRow& row, std::string_view column) const;

  std::string format_location(const SheetRow& row) const;  // "results.csv, line 3"

 private:
  std::filesystem::path path_;
  Sheet sheet_;
  std::vector<std::string> columns_;
};

}  // namespace flopworth::results::shoc
