#include "common/input/spreadsheet.hpp"

#include <csv.h>

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <format>
#include <optional>
#include <utility>

#include "common/files.hpp"
#include "common/input/input_error.hpp"
#include "common/names.hpp"

namespace flopworth {
namespace {

constexpr std::size_t max_column_count = 1000;

// Splits text into rows at one separator, up to the first quoting error.
class CsvParser {
 public:
  CsvParser(std::string_view text, char separator) {
    csv_init(&parser_, strict_options);
    csv_set_delim(&parser_, static_cast<unsigned char>(separator));
    // libcsv does not count lines, so it is given one at a time.
    while (!text.empty() && is_valid_) {
      std::size_t length = std::min(text.find_first_of("\r\n"), text.size() - 1) + 1;
      length += text.substr(length - 1).starts_with("\r\n") ? 1 : 0;
      ++line_;
      is_valid_ = parse_line(text.substr(0, length));
      text.remove_prefix(length);
    }
    csv_set_opts(&parser_, strict_options);
    is_valid_ = is_valid_ && csv_fini(&parser_, end_cell, end_row, this) == 0;
  }
  CsvParser(const CsvParser&) = delete;
  CsvParser& operator=(const CsvParser&) = delete;
  ~CsvParser() { csv_free(&parser_); }

  const std::vector<SheetRow>& get_rows() const { return rows_; }
  std::optional<std::size_t> get_error_line() const {
    return is_valid_ ? std::nullopt : std::optional(row_.line);
  }

 private:
  static constexpr unsigned char strict_options = CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL;

  // In a cell that does not start with one, a quotation mark is text, as in 19" rack. The rules for
  // a quoted cell stay strict, or a missing mark would absorb the following rows.
  bool parse_line(std::string_view line) {
    while (!line.empty()) {
      const std::size_t length = std::min(line.find('"', 1), line.size());
      csv_set_opts(&parser_, parser_.quoted != 0 ? strict_options : CSV_REPALL_NL);
      if (csv_parse(&parser_, line.data(), length, end_cell, end_row, this) != length) {
        return false;
      }
      line.remove_prefix(length);
    }
    return true;
  }

  static void end_cell(void* bytes, std::size_t size, void* self) {
    const std::string_view cell(static_cast<const char*>(bytes), size);
    static_cast<CsvParser*>(self)->row_.cells.emplace_back(trim_whitespace(cell));
  }

  static void end_row(int /*terminator*/, void* self) {
    CsvParser& parser = *static_cast<CsvParser*>(self);
    SheetRow row = std::exchange(parser.row_, {.line = parser.line_ + 1});
    if (!std::ranges::all_of(row.cells, [](const std::string& cell) { return cell.empty(); })) {
      parser.rows_.push_back(std::move(row));
    }
  }

  csv_parser parser_{};
  bool is_valid_ = true;
  std::size_t line_ = 0;
  SheetRow row_{.line = 1};
  std::vector<SheetRow> rows_;
};

std::string read_utf8_file(const std::filesystem::path& path) {
  namespace conv = boost::locale::conv;
  try {
    return conv::utf_to_utf<char>(read_file(path, max_text_input_bytes), conv::stop);
  } catch (const conv::conversion_error&) {
    throw_input_error(path.string(), "not UTF-8 text. Save the table as \"CSV UTF-8\"");
  }
}

struct ParsedSheet {
  Sheet sheet;
  std::optional<std::size_t> error_line;
};

std::optional<ParsedSheet> parse_sheet(std::string_view text, std::string_view key_column) {
  const auto is_header = [&](const SheetRow& row) {
    return row.cells.size() > 1 && std::ranges::any_of(row.cells, [&](const std::string& cell) {
             return parse_column_title(cell).name == key_column;
           });
  };
  for (const char separator : {',', ';', '\t'}) {
    const CsvParser parser(strip_byte_order_mark(text), separator);
    if (const auto header = std::ranges::find_if(parser.get_rows(), is_header);
        header != parser.get_rows().end()) {
      return ParsedSheet{{separator, *header, {header + 1, parser.get_rows().end()}},
                         parser.get_error_line()};
    }
  }
  return std::nullopt;
}

}  // namespace

std::string_view strip_byte_order_mark(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\ufeff";
  return text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
}

std::string_view trim_whitespace(std::string_view text) {
  using namespace std::string_view_literals;
  for (std::size_t previous_size = 0; previous_size != text.size();) {
    previous_size = text.size();
    for (const auto space : {" "sv, "\t"sv, "\r"sv, "\n"sv, "\0"sv, "\u00a0"sv, "\u202f"sv}) {
      text.remove_prefix(text.starts_with(space) ? space.size() : 0);
      text.remove_suffix(text.ends_with(space) ? space.size() : 0);
    }
  }
  return text;
}

ColumnTitle parse_column_title(std::string_view cell) {
  ColumnTitle title;
  const std::size_t bracket = cell.find_first_of("([");
  if (bracket != std::string_view::npos && (cell.ends_with(')') || cell.ends_with(']'))) {
    title.unit = trim_whitespace(cell.substr(bracket + 1, cell.size() - bracket - 2));
    cell = trim_whitespace(cell.substr(0, bracket));
  }
  for (const char letter : to_lower_case(cell)) {
    if (!std::string_view(" -_\t\r\n").contains(letter)) {
      title.name += letter;
    } else if (!title.name.ends_with('_')) {
      title.name += '_';
    }
  }
  return title;
}

std::vector<std::string> find_column_titles(std::string_view text, std::string_view key_column) {
  std::vector<std::string> names;
  if (const std::optional<ParsedSheet> parsed = parse_sheet(text, key_column)) {
    for (const std::string& cell : parsed->sheet.header.cells) {
      names.push_back(parse_column_title(cell).name);
    }
  }
  return names;
}

Sheet load_sheet(const std::filesystem::path& path, std::string_view key_column) {
  const std::optional<ParsedSheet> parsed = parse_sheet(read_utf8_file(path), key_column);
  if (!parsed) {
    throw_input_error(
        path.string(),
        std::format("no header: expected a row with a column '{}' and others, between commas, "
                    "semicolons or tabs, and no stray quotation mark above it",
                    key_column));
  }
  if (parsed->error_line) {
    throw_input_error(
        std::format("{}, line {}", path.string(), *parsed->error_line),
        "a quotation mark is misplaced or never closed. Inside a quoted cell, write it twice");
  }
  if (parsed->sheet.header.cells.size() > max_column_count) {
    throw_input_error(path.string(),
                      std::format("more than the limit of {} columns", max_column_count));
  }
  return parsed->sheet;
}

}  // namespace flopworth
