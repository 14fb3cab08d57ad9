#include "common/input/number_parser.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <vector>

#include "common/input/spreadsheet.hpp"
#include "common/names.hpp"

namespace flopworth {
namespace {

constexpr std::string_view digits = "0123456789";

struct CurrencySign {
  std::string_view sign;
  std::string_view codes;
};
constexpr std::array<CurrencySign, 9> currency_signs{{{"$", "usd cad aud nzd sgd hkd twd mxn"},
                                                      {"US$", "usd"},
                                                      {"R$", "brl"},
                                                      {"€", "eur"},
                                                      {"£", "gbp"},
                                                      {"¥", "jpy cny"},
                                                      {"₹", "inr"},
                                                      {"₩", "krw"},
                                                      {"zł", "pln"}}};

bool is_sign_for_code(std::string_view sign, std::string_view code) {
  const auto entry = std::ranges::find(currency_signs, sign, &CurrencySign::sign);
  return entry != currency_signs.end() && code.size() == 3 &&
         entry->codes.contains(to_lower_case(code));
}

// The digits of a whole number that may be in groups of three, or in India's groups of two below
// the last three. Absent if the groups are malformed.
std::optional<std::string> remove_digit_grouping(std::string_view text,
                                                 std::string_view group_mark) {
  const std::array<std::string_view, 7> marks{group_mark, " ",      "'",     "’",
                                              "\u00a0",   "\u202f", "\u2009"};
  std::vector<std::string> groups(1);
  while (!text.empty()) {
    const auto mark =
        std::ranges::find_if(marks, [&](auto candidate) { return text.starts_with(candidate); });
    if (mark != marks.end()) {
      groups.emplace_back();
      text.remove_prefix(mark->size());
    } else if (digits.contains(text.front())) {
      groups.back() += text.front();
      text.remove_prefix(1);
    } else {
      return std::nullopt;
    }
  }
  std::string integer_digits = groups.front();
  // A leading zero, as in "000", indicates a number that an unquoted comma has split.
  if (integer_digits.starts_with('0') && (integer_digits.size() > 1 || groups.size() > 1)) {
    return std::nullopt;
  }
  if (groups.size() > 1 &&
      (integer_digits.empty() || integer_digits.size() > 3 || groups.back().size() != 3)) {
    return std::nullopt;
  }
  for (std::size_t i = 1; i < groups.size(); ++i) {
    if (groups[i].size() != 3 && (groups[i].size() != 2 || group_mark != ",")) {
      return std::nullopt;
    }
    integer_digits += groups[i];
  }
  return integer_digits;
}

std::optional<double> parse_with_decimal_mark(char decimal_mark, std::string_view text) {
  const std::size_t exponent = std::min(text.find_first_of("eE"), text.size());
  const std::size_t mark = std::min(text.find(decimal_mark), exponent);
  std::optional<std::string> normalized =
      remove_digit_grouping(text.substr(0, mark), decimal_mark == '.' ? "," : ".");
  if (!normalized || (exponent < text.size() && normalized->size() != mark)) {
    return std::nullopt;
  }
  *normalized +=
      mark < exponent ? "." + std::string(text.substr(mark + 1)) : std::string(text.substr(mark));
  double value = 0;
  const char* end = normalized->data() + normalized->size();
  const std::from_chars_result result = std::from_chars(normalized->data(), end, value);
  return result.ec == std::errc() && result.ptr == end ? std::optional(value) : std::nullopt;
}

}  // namespace

std::optional<ParsedNumber> parse_localized_number(std::string_view text) {
  const std::size_t last = text.find_last_of(digits);
  if (last == std::string_view::npos) {
    return std::nullopt;
  }
  const std::size_t first = text.find_first_of("0123456789.,");
  const std::string_view numeric_text = text.substr(first, last + 1 - first);
  std::string prefix(text.substr(0, first));
  const std::size_t minus_sign_count = std::erase(prefix, '-');
  ParsedNumber number{.prefix = std::string(trim_whitespace(prefix)),
                      .suffix = std::string(trim_whitespace(text.substr(last + 1))),
                      .decimal_point_value = parse_with_decimal_mark('.', numeric_text),
                      .decimal_comma_value = parse_with_decimal_mark(',', numeric_text)};
  for (std::optional<double>* value : {&number.decimal_point_value, &number.decimal_comma_value}) {
    if (*value && minus_sign_count > 0) {
      **value = -**value;
    }
  }
  return number.decimal_point_value || number.decimal_comma_value ? std::optional(number)
                                                                  : std::nullopt;
}

bool is_currency(std::string_view text) {
  const auto is_capital = [](char letter) { return letter >= 'A' && letter <= 'Z'; };
  return std::ranges::contains(currency_signs, text, &CurrencySign::sign) ||
         (text.size() == 3 && std::ranges::all_of(text, is_capital));
}

bool is_same_currency(std::string_view a, std::string_view b) {
  return to_lower_case(a) == to_lower_case(b) || is_sign_for_code(a, b) || is_sign_for_code(b, a);
}

}  // namespace flopworth
