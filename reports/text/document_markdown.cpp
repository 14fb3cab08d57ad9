// Renders blocks as GitHub-flavoured Markdown, with all text escaped.

#include <algorithm>
#include <cctype>
#include <string_view>

#include "common/formatting.hpp"
#include "common/names.hpp"
#include "reports/text/document_text.hpp"

namespace flopworth::reports {
namespace {

// Whether `character` could start or end markup, or turn a bare URL into a link.
bool is_markdown_syntax(std::string_view before, char character, std::string_view after) {
  const auto is_word_character = [](unsigned char neighbour) {
    return std::isalnum(neighbour) != 0;
  };
  switch (character) {
    case '_':
      return before.empty() || after.empty() || !is_word_character(before.back()) ||
             !is_word_character(after.front());
    case ':':
      return after.starts_with('/');
    case '.':
      return before.size() >= 3 && to_lower_case(before.substr(before.size() - 3)) == "www";
    default:
      return std::string_view("\\`*[]|#~$").contains(character);
  }
}

std::string escape_markdown(std::string_view raw) {
  const std::string safe = make_printable(raw);
  const std::string_view text = safe;
  std::string markdown;
  for (std::size_t i = 0; i < text.size(); ++i) {
    switch (text[i]) {
      case '&':
        markdown += "&amp;";
        break;
      case '<':
        markdown += "&lt;";
        break;
      case '>':
        markdown += "&gt;";
        break;
      case '@':  // a backslash does not stop GitHub from linking an address; a word joiner does
        markdown += "@&#8288;";
        break;
      default:
        if (is_markdown_syntax(text.substr(0, i), text[i], text.substr(i + 1))) {
          markdown += '\\';
        }
        markdown += text[i];
    }
  }
  return markdown;
}

// At the start of a line, spaces would open a code block, and "-", "+" or "1." a list.
std::string format_markdown_line(std::string_view raw) {
  std::string text = escape_markdown(raw.substr(std::min(raw.find_first_not_of(' '), raw.size())));
  const std::size_t marker_index = text.find_first_not_of("0123456789");
  if (marker_index != std::string::npos && marker_index == text.find_first_of("-+.)")) {
    text.insert(marker_index, "\\");
  }
  return text + "\n";
}

std::string format_markdown_table(const Table& table) {
  std::string text = "|";
  std::string separator_row = "|";
  for (const TableColumn& column : table.columns) {
    text += " " + escape_markdown(column.title) + " |";
    separator_row += column.is_right_aligned ? "---:|" : "---|";
  }
  text += "\n" + separator_row + "\n";
  for (const std::vector<Cell>& row : table.rows) {
    for (const Cell& cell : row) {
      text.append("| ").append(escape_markdown(flatten_cell(cell))).append(" ");
    }
    text += "|\n";
  }
  return text;
}

}  // namespace

std::string render_blocks_markdown(const std::vector<Block>& blocks) {
  std::string text;
  for (const Block& block : blocks) {
    text += block.heading.empty() ? "" : "\n## " + format_markdown_line(block.heading);
    text += block.text.empty() ? "" : "\n" + format_markdown_line(block.text);
    text += block.items.empty() ? "" : "\n";
    for (const Cell& item : block.items) {
      text += "- " + format_markdown_line(flatten_cell(item));
    }
    text += block.table.rows.empty() ? "" : "\n" + format_markdown_table(block.table);
    text += block.footnote.empty() ? "" : "\n" + format_markdown_line(block.footnote);
  }
  return text;
}

}  // namespace flopworth::reports
