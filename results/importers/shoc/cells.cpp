#include "results/importers/shoc/cells.hpp"

#include <format>

#include "common/input/input_error.hpp"
#include "common/input/number_parser.hpp"
#include "common/names.hpp"
#include "results/formatting.hpp"
#include "results/validation.hpp"

namespace flopworth::results::shoc {
namespace {

// SHOC records FLT_MAX for a test that the device cannot run.
constexpr double min_sentinel = 1e37;

}  // namespace

void CellReader::observe(std::string_view text) {
  // A spreadsheet may keep "3.1e+07" as text while it rewrites the other numbers.
  const bool has_exponent = text.find_first_of("eE") != std::string_view::npos;
  if (const std::optional<ParsedNumber> number = parse_localized_number(text);
      number && !has_exponent) {
    has_decimal_point_ = has_decimal_point_ || !number->decimal_comma_value;
    has_decimal_comma_ = has_decimal_comma_ || !number->decimal_point_value;
  }
}

std::optional<Cell> CellReader::read(std::string_view text, const std::string& location) const {
  const std::string word = to_lower_case(text);
  if (word.empty() || word == "noresult" || word == "n/a" || word == "na") {
    return std::nullopt;
  }
  if (word == "benchmarkerror" || word == "inf" || word == "nan" || word == "-nan") {
    return Cell{Status::error};
  }
  const std::optional<ParsedNumber> number = parse_localized_number(word);
  if (!number || !number->prefix.empty() ||
      (!number->suffix.empty() && number->suffix != "(estimated)")) {
    throw_input_error(location,
                      std::format("expected a number, perhaps followed by (estimated), found '{}'",
                                  text.substr(0, max_name_bytes)));
  }
  std::optional<double> parsed =
      number->decimal_point_value ? number->decimal_point_value : number->decimal_comma_value;
  if (number->decimal_point_value && number->decimal_comma_value &&
      number->decimal_point_value != number->decimal_comma_value) {
    // Without other evidence, a point is a decimal mark, as SHOC writes it.
    if (has_decimal_point_ == has_decimal_comma_ && (has_decimal_comma_ || word.contains(','))) {
      throw_input_error(
          location, std::format("'{}' may be {} or {}. Save the table with decimal points and no "
                                "thousands separators",
                                text, format_exact(*number->decimal_point_value),
                                format_exact(*number->decimal_comma_value)));
    }
    parsed = has_decimal_comma_ ? number->decimal_comma_value : number->decimal_point_value;
  }
  const double value = parsed.value_or(0);
  if (value == 0 || value >= min_sentinel) {
    return std::nullopt;
  }
  // driver.pl reports a failure as -1 times the device count.
  if (!is_plausible_value(value)) {
    return Cell{Status::error};
  }
  return Cell{Status::ok, number->suffix.empty() ? Origin::imported : Origin::estimated, value};
}

}  // namespace flopworth::results::shoc
