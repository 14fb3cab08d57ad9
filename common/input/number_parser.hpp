// Parses a number with digit grouping, either decimal mark and a unit: "$45,000", "1.234,50 €",
// "600 W".
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace flopworth {

struct ParsedNumber {
  std::string prefix;  // "$"
  std::string suffix;  // "W"
  // The value if the decimal mark is a point, and if it is a comma. At least one is present. They
  // are equal for "12" and differ for "45.000".
  std::optional<double> decimal_point_value;
  std::optional<double> decimal_comma_value;
};

// Absent if `text` contains no number, or a malformed one.
std::optional<ParsedNumber> parse_localized_number(std::string_view text);

// Whether `text` is a currency's sign or has the form of its code, such as "EUR".
bool is_currency(std::string_view text);

// Whether two signs or codes can denote the same currency, as "$" and "CAD" can.
bool is_same_currency(std::string_view a, std::string_view b);

}  // namespace flopworth
