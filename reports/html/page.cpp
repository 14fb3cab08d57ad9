#include "reports/html/page.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <kainjow/mustache.hpp>
#include <stdexcept>
#include <utility>

#include "reports/html/block.mustache.hpp"
#include "reports/html/cell.mustache.hpp"
#include "reports/html/page.css.hpp"
#include "reports/html/page.js.hpp"
#include "reports/html/page.mustache.hpp"
#include CHART_JS_HEADER

namespace flopworth::reports::html {
namespace {

constexpr std::size_t max_table_rows = 300;  // also limits lists
constexpr std::size_t max_bar_groups = 24;
constexpr std::size_t max_plot_lines = 8;

using Data = kainjow::mustache::data;
using Object = kainjow::mustache::object;

// Mustache treats an empty string as true and resolves a missing key in the enclosing object, so
// empty text must be an explicit false.
Data to_text_data(std::string_view text) {
  return text.empty() ? Data(false) : Data(sanitize_text(text));
}

Data to_list_data(auto& items, auto convert) {
  Data list(Data::type::list);
  for (auto& item : items) {
    list.push_back(convert(item));
  }
  return list;
}

Data to_cell_data(const Cell& cell, bool is_numeric = false) {
  return Object{{"text", to_text_data(cell.text)},
                {"detail", to_text_data(cell.detail)},
                {"basis", to_text_data(cell.basis == analysis::Basis::measured
                                           ? ""
                                           : analysis::get_basis_name(cell.basis))},
                {"is_numeric", is_numeric}};
}

Data to_table_data(Table& table) {
  if (table.rows.empty()) {
    return {false};
  }
  const auto to_row_data = [&](std::vector<Cell>& row) {
    row.resize(table.columns.size());
    auto column = table.columns.begin();
    return Data("cells", to_list_data(row, [&](const Cell& cell) {
                  return to_cell_data(cell, column++->is_right_aligned);
                }));
  };
  const auto to_column_data = [](const TableColumn& column) {
    return to_cell_data(column.title, column.is_right_aligned);
  };
  return Object{{"columns", to_list_data(table.columns, to_column_data)},
                {"rows", to_list_data(table.rows, to_row_data)}};
}

// Keeps the first `limit` items. Returns a note if any were dropped.
std::string truncate_items(auto& items, std::size_t limit, std::string_view suffix) {
  const std::size_t count = items.size();
  items.resize(std::min(count, limit));
  return count > limit ? std::format("Only the first {} of {} {}.", limit,
                                     format_integer(static_cast<double>(count)), suffix)
                       : "";
}

Data to_chart_data(Block& block) {
  std::string truncation_note;
  std::string json;
  if (auto* bars = std::get_if<BarChart>(&block.chart); bars != nullptr && !bars->groups.empty()) {
    truncation_note = truncate_items(bars->groups, max_bar_groups, "entries are drawn");
    json = serialize_chart(*bars);
  } else if (auto* plot = std::get_if<Plot>(&block.chart); plot != nullptr) {
    truncation_note = truncate_items(plot->lines, max_plot_lines, "lines are drawn");
    json = serialize_chart(*plot);
  } else {
    return {false};
  }
  return Object{{"json", json}, {"truncation_note", to_text_data(truncation_note)}};
}

Data to_heat_map_data(HeatMap& map) {
  constexpr std::array shade_classes{"none", "name", "good", "warning", "bad", "worst"};
  const auto to_tile_data = [&](const HeatMapTile& tile) -> Data {
    return Object{{"text", to_text_data(tile.text)},
                  {"detail", to_text_data(tile.detail)},
                  {"tooltip", sanitize_text(tile.tooltip)},
                  {"shade", shade_classes.at(std::to_underlying(tile.shade))}};
  };
  if (map.tiles.empty()) {
    return {false};
  }
  return Object{
      {"tiles", to_list_data(map.tiles, to_tile_data)},
      {"is_dense", map.is_dense},
      {"columns", to_text_data(map.column_count > 0 ? std::to_string(map.column_count - 1) : "")}};
}

Data to_block_data(Block& block) {
  const std::string truncation_note =
      truncate_items(block.table.rows, max_table_rows,
                     "rows are shown; the JSON output has all results") +
      truncate_items(block.items, max_table_rows, "lines are shown");
  return Object{
      {"heading", to_text_data(block.heading)},
      {"text", to_text_data(block.text)},
      {"chart", to_chart_data(block)},
      {"heat_map", to_heat_map_data(block.heat_map)},
      {"collapsed_label", to_text_data(block.collapsed_label)},
      {"table", to_table_data(block.table)},
      {"has_items", !block.items.empty()},
      {"items", to_list_data(block.items, [](const Cell& item) { return to_cell_data(item); })},
      {"truncation_note", to_text_data(truncation_note)},
      {"footnote", to_text_data(block.footnote)},
      {"formulas", to_list_data(block.formulas, sanitize_text)},
      {"commands", to_list_data(block.commands, sanitize_text)},
      {"is_half_width", block.is_half_width}};
}

Data to_section_data(Section& section) {
  return Object{{"id", section.id},
                {"title", section.title},
                {"text", to_text_data(section.text)},
                {"blocks", to_list_data(section.blocks, to_block_data)}};
}

Data to_summary_data(DocumentSummary& summary) {
  constexpr std::array severity_classes{"neutral", "good", "warning", "bad"};
  return Object{{"severity", severity_classes.at(std::to_underlying(summary.severity))},
                {"label", summary.label},
                {"sentence", to_cell_data(summary.sentence)},
                {"blocks", to_list_data(summary.blocks, to_block_data)}};
}

}  // namespace

std::string render_html(Document document) {
  std::erase_if(document.sections, [](const Section& section) { return section.blocks.empty(); });
  const Data data(Object{
      {"kind", document.kind},
      {"title", sanitize_text(document.title)},
      // A study's note may be a warning, so it is never truncated.
      {"note", document.note.empty() ? Data(false)
                                     : Data(truncate_line(document.note, document.note.size()))},
      {"summary", to_summary_data(document.summary)},
      {"sections", to_list_data(document.sections, to_section_data)},
      {"block", std::string(block_mustache)},
      {"cell", std::string(cell_mustache)},
      {"style", std::string(page_css)},
      {"chart_library", std::string(CHART_JS_TEXT)},
      {"script", std::string(page_js)}});
  kainjow::mustache::mustache page_template{std::string(page_mustache)};
  std::string html = page_template.render(data);
  if (!page_template.is_valid()) {
    throw std::logic_error("invalid template page.mustache: " + page_template.error_message());
  }
  return html;
}

}  // namespace flopworth::reports::html
