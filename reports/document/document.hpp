// The document model that the text, Markdown and HTML renderers share. Every string is plain text,
// which may come from a user; each renderer escapes it.
#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "analysis/model/estimate.hpp"
#include "reports/document/chart.hpp"

namespace flopworth::reports {

// A table cell or a list item.
struct Cell {
  Cell() = default;
  Cell(const char* main_text) : text(main_text) {}
  Cell(std::string main_text, std::string detail_text = {},
       analysis::Basis text_basis = analysis::Basis::measured)
      : text(std::move(main_text)), detail(std::move(detail_text)), basis(text_basis) {}

  std::string text;
  std::string detail;                                 // secondary text: small type in HTML
  analysis::Basis basis = analysis::Basis::measured;  // any other basis is labelled
};

inline std::vector<Cell> to_cells(const std::vector<std::string>& texts) {
  return {texts.begin(), texts.end()};
}

// "gpu-node (projected)". A measured basis is not labelled.
inline std::string append_basis(const std::string& text, analysis::Basis basis) {
  return basis == analysis::Basis::measured ? text
                                            : text + " (" + analysis::get_basis_name(basis) + ")";
}

// The cell as one string, for formats without small type.
inline std::string flatten_cell(const Cell& cell) {
  return append_basis(cell.text, cell.basis) + (cell.detail.empty() ? "" : "; " + cell.detail);
}

struct TableColumn {
  std::string title;
  bool is_right_aligned = false;
};

struct Table {
  std::vector<TableColumn> columns;
  std::vector<std::vector<Cell>> rows;  // short rows are padded with empty cells
};

enum class TileShade { none, label, good, warning, bad, worst };

struct HeatMapTile {
  std::string text;
  std::string detail;
  std::string tooltip;
  TileShade shade = TileShade::none;
};

struct HeatMap {
  std::vector<HeatMapTile> tiles;
  std::size_t column_count = 0;  // 0 for as many as fit
  bool is_dense = false;         // each tile has room for one symbol
};

// Empty fields are omitted. Text and Markdown show heading, text, items, table and footnote; the
// other fields appear only in HTML.
struct Block {
  std::string heading;
  std::string text;
  std::variant<std::monostate, BarChart, Plot> chart;
  HeatMap heat_map;
  std::string collapsed_label;  // if set, the following fields are collapsed under it on screen
  Table table;
  std::vector<Cell> items;
  std::string footnote;
  std::vector<std::string> formulas;
  std::vector<std::string> commands;
  bool is_half_width = false;
};

// Omitted if it has no blocks.
struct Section {
  std::string id;
  std::string title;
  std::string text;
  std::vector<Block> blocks;
};

enum class Severity { neutral, good, warning, bad };

// The conclusion at the top of a document.
struct DocumentSummary {
  Severity severity = Severity::neutral;
  std::string label;
  Cell sentence;
  std::vector<Block> blocks;
};

struct Document {
  std::string kind;  // "Purchase verdict"
  std::string title;
  std::string note;
  DocumentSummary summary;
  std::vector<Section> sections;
};

}  // namespace flopworth::reports
