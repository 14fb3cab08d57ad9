#include "common/input/number_reader.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include "common/input/spreadsheet.hpp"

namespace flopworth {

void NumberReader::detect_decimal_mark(std::string_view cell) {
  if (const std::optional<ParsedNumber> number = parse_localized_number(cell)) {
    has_decimal_point_ = has_decimal_point_ || !number->decimal_comma_value;
    has_decimal_comma_ = has_decimal_comma_ || !number->decimal_point_value;
  }
}

// Three digits after a single mark are decimals or thousands. A value must be plausible and agree
// with the decimal mark of the other cells. If both values qualify, the table's separator and the
// currency decide. Absent if the cell remains ambiguous.
std::optional<double> NumberReader::select_value(const ParsedNumber& number,
                                                 const NumberFormat& format, double scale) const {
  if (!number.decimal_point_value || !number.decimal_comma_value ||
      number.decimal_point_value == number.decimal_comma_value) {
    return number.decimal_point_value ? number.decimal_point_value : number.decimal_comma_value;
  }
  const auto is_plausible = [&](double value) {
    // A price has no three decimals, unless it is hourly or in thousands.
    const bool is_too_precise =
        format.quantity <= Quantity::money_per_year && scale == 1 && std::abs(value) < 1000;
    return !is_too_precise && format.range.contains(scale * value) &&
           (format.quantity != Quantity::count || value == std::floor(value));
  };
  const bool suggests_point = separator_ == ',' || number.prefix == "$" || number.prefix == "£";
  const bool may_be_point =
      is_plausible(*number.decimal_point_value) && (has_decimal_point_ || !has_decimal_comma_);
  // Where the comma separates cells, a quoted "2,400" is not 2.4 unless other cells say so.
  const bool may_be_comma =
      is_plausible(*number.decimal_comma_value) &&
      (has_decimal_comma_ ||
       (!has_decimal_point_ &&
        (!suggests_point || (!may_be_point && std::abs(*number.decimal_comma_value) >= 1000))));
  if (may_be_point == may_be_comma) {
    return std::nullopt;
  }
  const double value = may_be_point ? *number.decimal_point_value : *number.decimal_comma_value;
  // An hourly price in the thousands is too rare to be inferred.
  return format.quantity == Quantity::money_per_hour && std::abs(value) >= 1000
             ? std::nullopt
             : std::optional(value);
}

std::optional<double> NumberReader::read_scale(std::string_view unit, Quantity quantity,
                                               const std::string& location) {
  const std::optional<ParsedUnit> parsed = parse_unit(unit, quantity);
  if (!parsed) {
    throw_input_error(
        location,
        std::format("expected a plain number, or a unit that is valid for the column, not '{}'{}",
                    trim_whitespace(unit),
                    quantity == Quantity::money && parse_unit(unit, Quantity::money_per_hour)
                        ? ". An hourly price goes in the column price_per_hour"
                        : ""));
  }
  if (!parsed->currency.empty()) {
    record_currency(parsed->currency, location);
  }
  return parsed->scale;
}

double NumberReader::read_number(std::string_view cell, const NumberFormat& format,
                                 std::string_view column_unit, const std::string& location) {
  const std::optional<ParsedNumber> number = parse_localized_number(cell);
  if (!number) {
    throw_input_error(location, std::format("'{}' is not a number", cell));
  }
  const std::optional<double> column_scale = read_scale(column_unit, format.quantity, location);
  const std::optional<double> cell_scale =
      number->prefix.empty() && number->suffix.empty()
          ? std::nullopt
          : read_scale(number->prefix + " " + number->suffix, format.quantity, location);
  const double scale = cell_scale.value_or(column_scale.value_or(1));
  const std::optional<double> value = select_value(*number, format, scale);
  if (!value) {
    const auto [small, large] = std::minmax({std::abs(number->decimal_point_value.value_or(0)),
                                             std::abs(number->decimal_comma_value.value_or(0))});
    throw_input_error(
        location,
        std::format("'{}' may be {:g} or {:g}. Write {:g} or {:.4f} to make it unambiguous", cell,
                    large, small, large, small));
  }
  if (format.quantity == Quantity::count && *value != std::floor(*value)) {
    throw_input_error(location, std::format("'{}' is not a whole number", cell));
  }
  return *value == 0 && format.allows_zero
             ? 0
             : format.range.require_contains(scale * *value, location);
}

void NumberReader::record_currency(std::string_view currency, const std::string& location) {
  if (!currency_.empty() && !is_same_currency(currency_, currency)) {
    throw_input_error(location, std::format("the table mixes {} with {}. Convert to one currency",
                                            currency, currency_));
  }
  if (get_text_width(currency) >
      get_text_width(currency_)) {  // a code is more specific than a sign
    currency_ = currency;
  }
}

}  // namespace flopworth
