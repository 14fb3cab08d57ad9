#include "reports/text/document_text.hpp"

#include <ranges>

#include "common/formatting.hpp"
#include "reports/text/text_table.hpp"

namespace flopworth::reports {

std::string render_blocks_text(const std::vector<Block>& blocks) {
  std::string text;
  for (const Block& block : blocks) {
    text += text.empty() ? "" : "\n";
    text += block.heading.empty() ? "" : wrap_paragraph(block.heading);
    text += block.text.empty() ? "" : wrap_paragraph(block.text, "  ");
    for (const Cell& item : block.items) {
      text += wrap_paragraph(flatten_cell(item), "  - ");
    }
    if (!block.table.rows.empty()) {
      TextTable table(block.table.columns);
      for (const std::vector<Cell>& row : block.table.rows) {
        table.add_row(row | std::views::transform(flatten_cell) | std::ranges::to<std::vector>());
      }
      text += block.items.empty() ? "" : "\n";
      text += table.render(2);
    }
    text += block.footnote.empty() ? "" : wrap_paragraph(block.footnote, "  ");
  }
  return text;
}

}  // namespace flopworth::reports
