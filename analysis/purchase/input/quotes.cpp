#include "analysis/purchase/input/quotes.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <ranges>
#include <regex>
#include <set>

#include "analysis/purchase/input/plausibility.hpp"
#include "analysis/purchase/input/quote_columns.hpp"
#include "common/input/date_parser.hpp"
#include "common/input/input_error.hpp"
#include "common/input/number_reader.hpp"
#include "common/input/spreadsheet.hpp"

namespace flopworth::analysis {
namespace {

constexpr std::size_t max_option_count = 1000;
constexpr std::size_t max_files_per_option = 32;

bool has_digit(std::string_view text) {
  return text.find_first_of("0123456789") != std::string_view::npos;
}

// "Total", "Total (USD)", "Subtotal GPU nodes".
bool is_total_label(std::string_view cell) {
  const std::string name = parse_column_title(cell.substr(0, cell.find(':'))).name + "_";
  return name == "sum_" ||
         std::ranges::any_of(
             std::array{"total_", "totals_", "subtotal_", "sub_total_", "grand_total_"},
             [&](const char* label) { return name.starts_with(label); });
}

// Moves the count in "2x EPYC 9654" or "4 × L40S" to its own field.
void split_count_prefix(std::string& name, std::optional<double>& count,
                        const std::string& location) {
  const std::size_t digit_count = name.find_first_not_of("0123456789");
  if (digit_count == 0 || digit_count > 3) {
    return;
  }
  const std::string_view rest = trim_whitespace(std::string_view(name).substr(digit_count));
  for (const std::string_view multiplication_sign : {"x", "X", "*", "×"}) {
    if (rest.starts_with(multiplication_sign) && !to_lower_case(rest).starts_with("xeon")) {
      const double prefix_count = ValueRange{1, 999}.require_contains(std::stoi(name), location);
      if (count && count != prefix_count) {
        throw_input_error(location,
                          std::format("'{}' disagrees with the row's count of {}", name, *count));
      }
      count = prefix_count;
      name = std::string(trim_whitespace(rest.substr(multiplication_sign.size())));
      return;
    }
  }
}

void validate_quote(const Quote& quote) {
  if (quote.price && quote.price_per_hour) {
    throw_input_error(quote.location,
                      "a row has a price or a price_per_hour, not both. Leave one empty");
  }
  if (quote.price == 0.0 && !quote.upgraded_index) {
    throw_input_error(
        quote.location,
        "the price is zero. For a baseline that is only a speed reference, leave it empty");
  }
  if (quote.idle_watts && quote.load_watts && *quote.idle_watts > *quote.load_watts) {
    throw_input_error(quote.location, std::format("idle_watts of {:g} is above load_watts of {:g}",
                                                  *quote.idle_watts, *quote.load_watts));
  }
  if (quote.idle_watts > 0.0 && quote.idle_watts < quote.load_watts.value_or(0) / 200) {
    throw_input_error(
        quote.location,
        std::format("idle_watts of {:g} is below 1/200 of load_watts. Give both in watts",
                    quote.idle_watts.value_or(0)));
  }
  if (quote.upgraded_index && !quote.price) {
    throw_input_error(quote.location,
                      "an upgrade needs the part's price. Write 0 if it is already installed");
  }
}

class QuotesReader {
 public:
  QuotesReader(const std::filesystem::path& path, const std::vector<std::string>& known_options)
      : sheet_(load_sheet(path, "option")),
        numbers_(sheet_.separator),
        quotes_{.path = path},
        columns_(sheet_.header, get_location(sheet_.header)) {
    for (const std::string& name : known_options) {
      known_options_.insert(to_lower_case(trim_whitespace(name)));
    }
    for (const SheetRow& row : sheet_.rows) {
      known_options_.insert(to_lower_case(get_cell(row, "upgrades")));
    }
    known_options_.erase("");
  }

  Quotes read_quotes() {
    for (const std::string& note : columns_.get_notes()) {
      quotes_.notes.push_back(std::format("{}: {}", quotes_.path.filename().string(), note));
    }
    if (!sheet_.rows.empty() && columns_.read_units_row(sheet_.rows.front())) {
      sheet_.rows.erase(sheet_.rows.begin());
    }
    std::erase_if(sheet_.rows, [&](const SheetRow& row) {
      const std::string_view kind = classify_skipped_row(row);
      if (!kind.empty() && quotes_.notes.size() < max_option_count) {
        add_note(row, "", std::format(" looks like {} and is skipped.", kind));
      }
      return !kind.empty() || row.cells == sheet_.header.cells;
    });
    if (sheet_.rows.empty() || sheet_.rows.size() > max_option_count) {
      throw_input_error(quotes_.path.string(),
                        std::format("expected 1 to {} rows below the header, found {}",
                                    max_option_count, sheet_.rows.size()));
    }
    for (const SheetRow& row : sheet_.rows) {
      check_cell_count(row);
      add_option(row);
      for (const NumberColumn& column : number_columns) {
        numbers_.detect_decimal_mark(get_cell(row, column.name));
      }
    }
    for (std::size_t i = 0; i < sheet_.rows.size(); ++i) {
      read_number_cells(sheet_.rows[i], quotes_.rows[i]);
      read_text_cells(sheet_.rows[i], quotes_.rows[i]);
      validate_quote(quotes_.rows[i]);
    }
    for (const Quote& quote : quotes_.rows) {
      const Quote* host = quote.upgraded_index ? &quotes_.rows[*quote.upgraded_index] : nullptr;
      if (host != nullptr && (host->upgraded_index || host->price_per_hour)) {
        throw_input_error(
            quote.location,
            "the column 'upgrades' must name a purchased node, not a part or a rented node");
      }
    }
    check_expiry_dates();
    quotes_.currency = numbers_.get_currency();
    check_price_scales(quotes_);
    return quotes_;
  }

 private:
  static std::string format_location(const std::filesystem::path& path, const SheetRow& row,
                                     std::string_view column) {
    return std::format("{}, line {}{}{}", path.string(), row.line,
                       column.empty() ? "" : ", column ", column);
  }

  std::string get_location(const SheetRow& row, std::string_view column = "") const {
    return format_location(quotes_.path, row, column);
  }

  // Notes appear in shared reports, so they omit the directory.
  void add_note(const SheetRow& row, std::string_view column, const std::string& text) {
    quotes_.notes.push_back(format_location(quotes_.path.filename(), row, column) + text);
  }

  std::string_view get_cell(const SheetRow& row, std::string_view column) const {
    return columns_.get_cell(row, column);
  }

  // Describes a row that is not a quote. Empty for a quote.
  std::string_view classify_skipped_row(const SheetRow& row) const {
    const std::string_view option = get_cell(row, "option");
    if (known_options_.contains(to_lower_case(option))) {
      return "";
    }
    const bool names_hardware = !get_cell(row, "results").empty() || !get_cell(row, "cpu").empty();
    if (!names_hardware && (option.empty() ? std::ranges::any_of(row.cells, is_total_label)
                                           : is_total_label(option))) {
      return "a totals row";
    }
    const auto is_filled = [](const std::string& text) { return !text.empty(); };
    const std::string& first = *std::ranges::find_if(row.cells, is_filled);
    const bool is_lone_cell = std::ranges::count_if(row.cells, is_filled) == 1;
    const bool has_number = std::ranges::any_of(number_columns, [&](const NumberColumn& column) {
      const std::string_view text = get_cell(row, column.name);
      return has_digit(text) && (!is_lone_cell || std::ranges::count(text, ' ') < 3);
    });
    // A hand-written footnote may contain the separator, and so have several cells.
    const bool is_footnote = first.starts_with('*') || first.starts_with('#') ||
                             to_lower_case(first).starts_with("note") ||
                             (row.cells.size() != sheet_.header.cells.size() &&
                              std::ranges::count(first, ' ') >= 2 && !names_hardware);
    return !has_number && (is_lone_cell || is_footnote) ? "a heading or a footnote" : "";
  }

  std::string get_bounded_cell(const SheetRow& row, std::string_view column) const {
    if (get_cell(row, column).size() > max_name_bytes) {
      throw_input_error(get_location(row, column),
                        std::format("longer than the limit of {} bytes", max_name_bytes));
    }
    return std::string(get_cell(row, column));
  }

  void check_cell_count(const SheetRow& row) {
    const std::size_t column_count = sheet_.header.cells.size();
    const std::string counts =
        std::format("{} cells, but the header has {}", row.cells.size(), column_count);
    if (row.cells.size() < column_count) {
      add_note(row, "", std::format(" has {}. The missing cells are read as empty.", counts));
    }
    if (row.cells.size() <= column_count) {
      return;
    }
    // Empty cells at the end are harmless, unless an unquoted 45,500 has shifted the others.
    const std::size_t price_index = columns_.find_index("price").value_or(column_count - 1);
    static const std::regex split_price(R"([^\d]*\d{1,3}\n\d{3}([^\d].*)?)");
    const bool is_split_price =
        sheet_.separator == ',' &&
        std::regex_match(
            std::format("{:.200}\n{:.200}", row.cells[price_index], row.cells[price_index + 1]),
            split_price);
    if (is_split_price ||
        !std::ranges::all_of(row.cells | std::views::drop(column_count),
                             [](const std::string& text) { return text.empty(); })) {
      throw_input_error(get_location(row),
                        counts + ". Put quotation marks around a cell that contains the separator");
    }
  }

  void add_option(const SheetRow& row) {
    const std::string name = get_bounded_cell(row, "option");
    if (name.empty()) {
      throw_input_error(get_location(row, "option"), "the option has no name");
    }
    const auto [entry, is_new] =
        quotes_.index_by_name.emplace(to_lower_case(name), quotes_.rows.size());
    if (!is_new) {
      throw_input_error(get_location(row, "option"), std::format("'{}' is also on line {}", name,
                                                                 sheet_.rows[entry->second].line));
    }
    quotes_.rows.push_back({.option = name, .location = get_location(row)});
  }

  void read_number_cells(const SheetRow& row, Quote& quote) {
    for (const NumberColumn& column : number_columns) {
      if (const std::string text = get_bounded_cell(row, column.name); !text.empty()) {
        quote.*column.field = numbers_.read_number(
            text, column.format, columns_.get_unit(column.name), get_location(row, column.name));
      }
    }
    // A dash as the price of an upgrade is a spreadsheet's zero.
    if (!quote.price && !get_cell(row, "upgrades").empty() &&
        columns_.get_raw_cell(row, "price").contains('-')) {
      quote.price = 0;
    }
    if (const std::string currency = get_bounded_cell(row, "currency"); !currency.empty()) {
      numbers_.record_currency(currency, get_location(row, "currency"));
    }
  }

  void read_text_cells(const SheetRow& row, Quote& quote) const {
    quote.cpu = get_bounded_cell(row, "cpu");
    quote.gpu = get_bounded_cell(row, "gpu");
    split_count_prefix(quote.cpu, quote.sockets, get_location(row, "cpu"));
    split_count_prefix(quote.gpu, quote.gpus, get_location(row, "gpu"));
    if (quote.gpu == "0" && quote.gpus.value_or(0) == 0) {
      quote.gpu.clear();
    }
    quote.vendor = get_bounded_cell(row, "vendor");
    quote.valid_until = get_bounded_cell(row, "valid_until");
    if (const std::string host = get_bounded_cell(row, "upgrades"); !host.empty()) {
      quote.upgraded_index = quotes_.find_option_index(host, get_location(row, "upgrades"));
    }
    for (std::string_view files = get_cell(row, "results"); !files.empty();) {
      const std::string_view file = files.substr(0, files.find('|'));
      if (!trim_whitespace(file).empty()) {
        quote.results_paths.push_back(quotes_.path.parent_path() / trim_whitespace(file));
      }
      if (quote.results_paths.size() > max_files_per_option) {
        throw_input_error(get_location(row, "results"),
                          std::format("more than the limit of {} files", max_files_per_option));
      }
      files.remove_prefix(std::min(files.size(), file.size() + 1));
    }
  }

  // No cost depends on a date, so an unreadable one gives a note and not an error.
  void check_expiry_dates() {
    const std::vector<std::string> cells(std::from_range,
                                         quotes_.rows | std::views::transform(&Quote::valid_until));
    const std::vector<std::vector<Date>> dates_by_cell = parse_date_column(cells);
    const Date today = get_local_date();
    for (std::size_t i = 0; i < cells.size(); ++i) {
      Quote& quote = quotes_.rows[i];
      const std::vector<Date>& dates = dates_by_cell[i];
      if (dates.size() == 1) {
        quote.valid_until = format_iso_date(dates.front());
      }
      if (!dates.empty() && (dates.front() < today) == (dates.back() < today)) {
        quote.is_expired = dates.back() < today;
      } else if (!cells[i].empty() && cells[i] != "0") {
        add_note(
            sheet_.rows[i], "valid_until",
            std::format(
                ": '{}' {}, so the quote may have expired. Write it as year-month-day.", cells[i],
                dates.empty()
                    ? "is not a recognised date"
                    : "can be " + format_iso_date(dates[0]) + " or " + format_iso_date(dates[1])));
      }
      if (quote.is_expired.value_or(false)) {
        quotes_.notes.push_back(std::format("{}: its quote has expired. It was valid until {}.",
                                            quote.option, quote.valid_until));
      }
    }
  }

  Sheet sheet_;
  NumberReader numbers_;
  Quotes quotes_;
  QuoteColumns columns_;
  std::set<std::string> known_options_;  // in lower case
};

}  // namespace

std::size_t Quotes::find_option_index(std::string_view option, std::string_view location) const {
  if (const auto entry = index_by_name.find(to_lower_case(trim_whitespace(option)));
      entry != index_by_name.end()) {
    return entry->second;
  }
  const std::vector<std::string> names(std::from_range,
                                       rows | std::views::transform(&Quote::option));
  return index_by_name.at(to_lower_case(resolve_input_name(location, "option", option, names)));
}

Quotes load_quotes(const std::filesystem::path& path,
                   const std::vector<std::string>& known_options) {
  return QuotesReader(path, known_options).read_quotes();
}

}  // namespace flopworth::analysis
