#include "common/input/unit_parser.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <regex>
#include <sstream>

#include "common/input/number_parser.hpp"
#include "common/names.hpp"

namespace flopworth {
namespace {

struct UnitSpellings {
  Quantity quantity;
  std::string_view spellings;  // in lower case, with a space on each side
  double scale;
};
constexpr std::array<UnitSpellings, 9> unit_spellings{{
    {Quantity::watts, " w watt watts ", 1},
    {Quantity::watts, " kw kilowatt kilowatts ", 1000},
    {Quantity::years, " y yr yrs year years ", 1},
    {Quantity::years, " mo mos month months ", 1.0 / 12},
    {Quantity::rack_units, " u ru he ", 1},
    {Quantity::count, " x pcs ", 1},
    {Quantity::gigabits, " g gb gbe gbps gb/s gbit gbit/s ", 1},
    {Quantity::gigabits, " tbps tb/s tbit/s ", 1000},
    {Quantity::gigabits, " mbps mb/s mbit/s ", 0.001},
}};

bool is_listed(std::string_view spellings, std::string_view word) {
  return spellings.contains(std::format(" {} ", to_lower_case(word)));
}

// "GB/s" and "GBps" are 8 Gb/s. Absent for "GBPS", which could be bits or bytes.
std::optional<double> get_bit_factor(std::string_view unit) {
  const std::string lower = to_lower_case(unit);
  if (unit.size() < 2 || unit[1] != 'B' || lower.contains("bit") || lower == "gbe") {
    return 1;
  }
  return unit.ends_with('s') ? std::optional(8.0) : std::nullopt;
}

// "k", "M", or either beside a currency: "k€", "kUSD", "$k".
bool parse_money_word(std::string_view word, ParsedUnit& unit) {
  const auto parse_multiplier = [&](std::string_view text) {
    const bool is_thousand = is_listed(" k thousand thousands 000s '000 ", text);
    const bool is_million = text == "M" || is_listed(" mn million millions ", text);
    if (unit.scale || (!is_thousand && !is_million)) {
      return false;
    }
    unit.scale = is_thousand ? 1e3 : 1e6;
    return true;
  };
  const auto parse_currency = [&](std::string_view text) {
    if (!unit.currency.empty() && !is_same_currency(unit.currency, text)) {
      return false;
    }
    unit.currency = text;
    return true;
  };
  if (is_currency(word)) {
    return parse_currency(word);
  }
  const std::string_view head = word.substr(0, word.size() - 1);
  return parse_multiplier(word) ||
         (is_currency(word.substr(1)) && parse_multiplier(word.substr(0, 1)) &&
          parse_currency(word.substr(1))) ||
         (is_currency(head) && parse_multiplier(word.substr(head.size())) && parse_currency(head));
}

// Replaces every spelling of the period of `quantity`, if it has one.
std::string replace_period(const std::string& text, Quantity quantity, const char* replacement) {
  static const std::regex per_hour(R"( ?(/ ?|\bper )(hour|hr|h)\b)", std::regex::icase);
  static const std::regex per_year(R"( ?((/ ?|\bper )(year|yr|y|a|annum)\b|\bp\.? ?a\b\.?))",
                                   std::regex::icase);
  if (quantity != Quantity::money_per_hour && quantity != Quantity::money_per_year) {
    return text;
  }
  return std::regex_replace(text, quantity == Quantity::money_per_hour ? per_hour : per_year,
                            replacement);
}

// Removes the words that do not affect the scale: the period of `quantity`, taxes and "per node".
std::string remove_qualifiers(std::string_view text, Quantity quantity) {
  static const std::regex qualifiers(
      R"((/ ?|\bper )(node|server|unit)\b|\b(ex|exc|excl|excluding|inc|incl|including|with|without|)"
      R"(before|after|plus|vat|gst|tax|taxes|net|gross|list|each|in)\b\.?|[,()\[\]*+])",
      std::regex::icase);
  return std::regex_replace(replace_period(std::string(text), quantity, " "), qualifiers, " ");
}

}  // namespace

std::string normalize_periods(const std::string& text) {
  return replace_period(replace_period(text, Quantity::money_per_hour, " per hour"),
                        Quantity::money_per_year, " per year");
}

std::optional<ParsedUnit> parse_unit(std::string_view text, Quantity quantity) {
  ParsedUnit unit;
  std::istringstream words(text.empty() ? "" : remove_qualifiers(text, quantity));
  for (std::string word; words >> word;) {
    if (quantity <= Quantity::money_per_hour) {
      if (!parse_money_word(word, unit)) {
        return std::nullopt;
      }
      continue;
    }
    word.resize(word.size() - (word.ends_with('.') ? 1 : 0));
    const auto* spelling =
        std::ranges::find_if(unit_spellings, [&](const UnitSpellings& candidate) {
          return candidate.quantity == quantity && is_listed(candidate.spellings, word);
        });
    const std::optional<double> factor = quantity == Quantity::gigabits ? get_bit_factor(word) : 1;
    if (spelling == unit_spellings.end() || !factor || unit.scale) {
      return std::nullopt;
    }
    unit.scale = spelling->scale * *factor;
  }
  return unit;
}

}  // namespace flopworth
