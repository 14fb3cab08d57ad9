#include "reports/text/text_table.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "common/formatting.hpp"

namespace flopworth::reports {
namespace {

// A longer cell shifts the rest of its own row instead of widening every row.
constexpr std::size_t max_column_width = 60;

}  // namespace

TextTable::TextTable(std::vector<TableColumn> columns)
    : columns_(std::move(columns)), widths_(columns_.size()) {
  std::vector<std::string> titles(columns_.size());
  std::ranges::transform(columns_, titles.begin(), &TableColumn::title);
  if (!std::ranges::all_of(titles, [](const std::string& title) { return title.empty(); })) {
    add_row(std::move(titles));
  }
}

void TextTable::add_row(std::vector<std::string> cells) {
  if (cells.size() > columns_.size()) {
    throw std::invalid_argument("TextTable::add_row: more cells than columns");
  }
  for (std::size_t i = 0; i < cells.size(); ++i) {
    cells[i] = make_printable(cells[i]);
    widths_[i] = std::clamp(get_text_width(cells[i]), widths_[i], max_column_width);
  }
  rows_.push_back(std::move(cells));
}

std::string TextTable::render(std::size_t indent) const {
  std::string lines;
  for (const std::vector<std::string>& row : rows_) {
    std::string line(indent, ' ');
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths_[i] - std::min(widths_[i], get_text_width(row[i])), ' ');
      line += columns_[i].is_right_aligned ? padding + row[i] : row[i] + padding;
      line += "  ";
    }
    line.erase(line.find_last_not_of(' ') + 1);
    lines += line + "\n";
  }
  return lines;
}

}  // namespace flopworth::reports
