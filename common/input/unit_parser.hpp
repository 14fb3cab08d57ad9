// Parses the unit in a spreadsheet cell or column title.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace flopworth {

enum class Quantity {
  money,
  money_per_year,
  money_per_hour,
  watts,
  years,
  rack_units,
  count,
  gigabits
};

struct ParsedUnit {
  std::optional<double> scale;  // to the column's own unit; absent if the text names no scale
  std::string currency;
};

// For "kW", "k€", "USD/hr" or "EUR, ex VAT". Absent if `text` is not a unit of `quantity`.
std::optional<ParsedUnit> parse_unit(std::string_view text, Quantity quantity);

// `text` with "/hr", "p.a." and similar spellings replaced by " per hour" or " per year".
std::string normalize_periods(const std::string& text);

}  // namespace flopworth
