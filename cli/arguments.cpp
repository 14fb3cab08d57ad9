#include "cli/arguments.hpp"

#include <charconv>
#include <format>
#include <map>

#include "common/errors.hpp"

namespace flopworth::cli {

// CLI11 would read "010" as octal and clamp a number that is too large.
std::uint64_t parse_n(const std::string& text) {
  std::uint64_t n = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), n);
  if (error != std::errc() || *end != '\0' || n == 0) {
    throw BadInput("--n must be a decimal integer from 1 to 2^64 - 1, not '" + text + "'");
  }
  return n;
}

double parse_seconds(const std::string& option, const std::string& text) {
  static const std::map<std::string, double> units = {
      {"", 1}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", 86400}};
  double number = 0;
  const auto unit = units.find(std::from_chars(text.data(), text.data() + text.size(), number).ptr);
  if (unit == units.end() || !(number > 0) || number * unit->second > 1e7) {
    throw BadInput(
        std::format("{} must be a time such as 500ms, 120s, 10m or 1h, not '{}'", option, text));
  }
  return number * unit->second;
}

// A bare number below 1 is a fraction, and one above 1 is a percentage. A bare 1 is ambiguous.
double parse_fraction(const std::string& option, const std::string& text) {
  double number = 0;
  const std::string_view suffix =
      std::from_chars(text.data(), text.data() + text.size(), number).ptr;
  const double fraction = suffix.empty() && number < 1 ? number : number / 100;
  const bool is_unambiguous = suffix == "%" || suffix == " %" || (suffix.empty() && number != 1);
  const bool is_in_range = fraction > 0 && fraction < 1;
  if (!is_unambiguous || !is_in_range) {
    throw BadInput(
        std::format("{} must be above 0% and below 100%, such as 10%, not '{}'", option, text));
  }
  return fraction;
}

}  // namespace flopworth::cli
