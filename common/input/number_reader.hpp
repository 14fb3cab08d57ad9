// Reads the numbers of one table, which shares one decimal mark and one currency.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "common/input/input_error.hpp"
#include "common/input/number_parser.hpp"
#include "common/input/unit_parser.hpp"

namespace flopworth {

struct NumberFormat {
  Quantity quantity;
  ValueRange range;          // the plausible values
  bool allows_zero = false;  // even if 0 is outside `range`
};

class NumberReader {
 public:
  explicit NumberReader(char separator) : separator_(separator) {}

  // Call with every numeric cell before reading any: "0,5" disambiguates "45.000".
  void detect_decimal_mark(std::string_view cell);

  // `column_unit` is the unit in the column's title, if any. Throws BadInput, naming `location`.
  double read_number(std::string_view cell, const NumberFormat& format,
                     std::string_view column_unit, const std::string& location);

  // Throws BadInput if the table has already used another currency.
  void record_currency(std::string_view currency, const std::string& location);
  const std::string& get_currency() const { return currency_; }

 private:
  std::optional<double> select_value(const ParsedNumber& number, const NumberFormat& format,
                                     double scale) const;
  std::optional<double> read_scale(std::string_view unit, Quantity quantity,
                                   const std::string& location);

  char separator_;
  bool has_decimal_point_ = false;
  bool has_decimal_comma_ = false;
  std::string currency_;
};

}  // namespace flopworth
