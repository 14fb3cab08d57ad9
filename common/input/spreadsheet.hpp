// Parses a table that a spreadsheet exported with commas, semicolons or tabs, possibly below a
// title.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace flopworth {

struct SheetRow {
  std::size_t line = 0;            // the 1-based line on which it starts
  std::vector<std::string> cells;  // without the spaces around them
};

struct Sheet {
  char separator = ',';
  SheetRow header;
  std::vector<SheetRow> rows;  // those below the header that are not empty
};

// `text` without the spaces around it, no-break ones and NUL padding included.
std::string_view trim_whitespace(std::string_view text);

std::string_view strip_byte_order_mark(std::string_view text);

// "Load Watts (W)" has the name "load_watts" and the unit "W".
struct ColumnTitle {
  std::string name;
  std::string unit;
};
ColumnTitle parse_column_title(std::string_view cell);

// The column names that load_sheet would find, in text of any encoding. Empty without a header.
std::vector<std::string> find_column_titles(std::string_view text, std::string_view key_column);

// The header is the first row that has `key_column` beside other columns. Throws BadInput.
Sheet load_sheet(const std::filesystem::path& path, std::string_view key_column);

}  // namespace flopworth
