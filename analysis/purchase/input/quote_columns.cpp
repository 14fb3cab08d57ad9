#include "analysis/purchase/input/quote_columns.hpp"

#include <algorithm>
#include <format>
#include <set>

namespace flopworth::analysis {
namespace {

std::vector<std::string> list_known_columns() {
  std::vector<std::string> names{"option", "results",     "upgrades", "cpu", "gpu",
                                 "vendor", "valid_until", "currency", "note"};
  for (const NumberColumn& column : number_columns) {
    names.emplace_back(column.name);
  }
  return names;
}

// For a title that is a numeric column's name and a unit without brackets: "Price USD", "Price/hr".
std::optional<ColumnTitle> split_unit_suffix(const std::string& cell) {
  const std::string text = normalize_periods(cell);
  for (std::size_t end = text.size(); end != std::string::npos && end > 0;
       end = text.find_last_of(" _,", end - 1)) {
    const ColumnTitle title =
        parse_column_title(trim_whitespace(std::string_view(text).substr(0, end)));
    std::string unit = title.unit + text.substr(end);
    std::ranges::replace(unit, '_', ' ');
    const auto* column = std::ranges::find(number_columns, title.name, &NumberColumn::name);
    if (column != number_columns.end() && parse_unit(unit, column->format.quantity)) {
      return ColumnTitle{title.name, unit};
    }
  }
  return std::nullopt;
}

}  // namespace

bool is_placeholder(std::string_view cell) {
  for (const std::string_view dash : {"-", "–", "—"}) {
    if (const std::size_t index = cell.find(dash); index != std::string_view::npos) {
      const std::string rest =
          std::format("{}{}", cell.substr(0, index), cell.substr(index + dash.size()));
      return trim_whitespace(rest).empty() || trim_whitespace(rest) == dash ||
             is_currency(trim_whitespace(rest));
    }
  }
  return std::ranges::contains(std::array{"none", "no", "n/a", "n.a.", "na", "nil"},
                               to_lower_case(cell));
}

QuoteColumns::QuoteColumns(const SheetRow& header, const std::string& location) {
  std::vector<std::string> unused = list_known_columns();
  const auto add_column = [&](const ColumnTitle& title, std::size_t index) {
    if (!positions_.try_emplace(title.name, index, title.unit).second) {
      throw_input_error(location, std::format("there are two columns '{}'", title.name));
    }
  };
  std::vector<std::pair<std::size_t, std::string>> unmatched_cells;
  for (std::size_t index = 0; index < header.cells.size(); ++index) {
    const std::string cell = header.cells[index].substr(0, max_name_bytes);
    if (const ColumnTitle title = parse_column_title(cell);
        positions_.contains(title.name) || std::erase(unused, title.name) > 0) {
      add_column(title, index);
    } else if (!title.name.empty()) {
      unmatched_cells.emplace_back(index, cell);
    }
  }
  // An exact name takes precedence over one with a suffix: "price" beside "price incl VAT".
  std::set<std::string> unknown;
  for (const auto& [index, cell] : unmatched_cells) {
    if (const std::optional<ColumnTitle> title = split_unit_suffix(cell);
        title && std::ranges::contains(unused, title->name)) {
      add_column(*title, index);
    } else {
      unknown.insert(parse_column_title(cell).name);
    }
  }
  std::erase_if(unused, [&](const std::string& name) { return positions_.contains(name); });
  // Without a note, a misspelt porting_cost would silently be 0.
  for (const std::string& name : unknown) {
    const std::string nearest = find_nearest_name(name, unused);
    notes_.push_back(
        std::format("the column '{}' is ignored.{}", name,
                    nearest.empty() ? "" : std::format(" Did you mean '{}'?", nearest)));
  }
  if (!positions_.contains("price") && !positions_.contains("price_per_hour")) {
    throw_input_error(location, "there is no column 'price' or 'price_per_hour'");
  }
}

std::optional<std::size_t> QuoteColumns::find_index(std::string_view column) const {
  const auto position = positions_.find(column);
  return position == positions_.end() ? std::nullopt : std::optional(position->second.index);
}

std::string_view QuoteColumns::get_raw_cell(const SheetRow& row, std::string_view column) const {
  const std::optional<std::size_t> index = find_index(column);
  return index && *index < row.cells.size() ? row.cells[*index] : std::string_view();
}

std::string_view QuoteColumns::get_cell(const SheetRow& row, std::string_view column) const {
  const std::string_view cell = get_raw_cell(row, column);
  return column != "option" && is_placeholder(cell) ? std::string_view() : cell;
}

const std::string& QuoteColumns::get_unit(std::string_view column) const {
  return positions_.at(std::string(column)).unit;
}

bool QuoteColumns::read_units_row(const SheetRow& row) {
  const std::string label = parse_column_title(get_cell(row, "option")).name;
  const auto is_unit = [&](const NumberColumn& column) {
    const std::string_view cell = get_cell(row, column.name);
    return cell.size() <= max_name_bytes && parse_unit(cell, column.format.quantity);
  };
  const auto is_empty = [&](const NumberColumn& column) {
    return get_cell(row, column.name).empty();
  };
  if (!(label.empty() || label == "unit" || label == "units" || is_placeholder(label)) ||
      !std::ranges::all_of(number_columns, is_unit) ||
      std::ranges::all_of(number_columns, is_empty)) {
    return false;
  }
  for (const NumberColumn& column : number_columns) {
    if (!is_empty(column)) {
      positions_.at(std::string(column.name)).unit = get_cell(row, column.name);
    }
  }
  return true;
}

}  // namespace flopworth::analysis
