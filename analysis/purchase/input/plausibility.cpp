#include "analysis/purchase/input/plausibility.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <vector>

namespace flopworth::analysis {
namespace {

// A used server costs about 1 USD per watt, and the most expensive GPU node about 50. Without
// watts, the limit is about the price ratio of an eight-GPU node to a desktop.
constexpr double max_price_per_watt_ratio = 100;
constexpr double max_price_ratio = 200;

// In dollars or euros. A larger value is accepted if the prices imply a currency such as yen.
constexpr double max_price_per_kwh = 2;
constexpr double max_price_per_hour = 2000;

constexpr std::string_view price_scale_remedy = "Write each amount in full, in one currency";

// "$" is not among them, since it also denotes pesos.
bool is_high_value_currency(const std::string& currency) {
  return std::ranges::contains(
      std::array{"usd", "us$", "eur", "€", "gbp", "£", "chf", "cad", "aud", "nzd", "sgd"},
      to_lower_case(currency));
}

bool is_implausibly_cheaper(const Quote& quote, const Quote& other) {
  const double ratio = other.price.value_or(0) / quote.price.value_or(1);
  if (quote.load_watts > 0.0 && other.load_watts > 0.0) {
    return ratio * quote.load_watts.value_or(0) / other.load_watts.value_or(1) >
           max_price_per_watt_ratio;
  }
  return ratio > max_price_ratio;
}

void check_other_amounts(const Quote& quote, double min_price, double max_price,
                         const std::string& currency) {
  const auto throw_amount_error = [&](const char* column, double amount, double price) {
    throw_input_error(std::format("{}, column {}", quote.location, column),
                      std::format("{} is implausible compared with a price of {}. {}",
                                  format_exact(amount), format_exact(price), price_scale_remedy));
  };
  for (const auto& [column, amount] : {std::pair{"support_per_year", quote.support_per_year},
                                       {"porting_cost", quote.porting_cost}}) {
    if (amount > 0.0 && amount < min_price / 1000) {
      throw_amount_error(column, amount.value_or(0), min_price);
    }
  }
  if (quote.support_per_year > 2 * max_price) {
    throw_amount_error("support_per_year", quote.support_per_year.value_or(0), max_price);
  }
  if (quote.price_per_hour > max_price_per_hour &&
      (is_high_value_currency(currency) || quote.price_per_hour > max_price / 50)) {
    throw_amount_error("price_per_hour", quote.price_per_hour.value_or(0), max_price);
  }
}

}  // namespace

void check_price_scales(const Quotes& quotes) {
  std::vector<const Quote*> priced;
  std::vector<double> node_prices;
  for (const Quote& quote : quotes.rows) {
    if (quote.price > 0.0) {
      priced.push_back(&quote);
    }
    if (quote.price > 0.0 && !quote.upgraded_index) {
      node_prices.push_back(quote.price.value_or(0));
    }
  }
  for (const Quote* quote : priced) {
    for (const Quote* other : priced) {
      if (is_implausibly_cheaper(*quote, *other)) {
        throw_input_error(
            quote->location + ", column price",
            std::format("{} is implausible compared with the {} of '{}'. {}",
                        format_exact(quote->price.value_or(0)),
                        format_exact(other->price.value_or(0)), other->option, price_scale_remedy));
      }
    }
  }
  if (!node_prices.empty()) {
    const auto [min_price, max_price] = std::ranges::minmax(node_prices);
    for (const Quote& quote : quotes.rows) {
      check_other_amounts(quote, min_price, max_price, quotes.currency);
    }
  }
}

void check_electricity_price(double price_per_kwh, const std::string& currency,
                             const Quotes& quotes, const std::string& location) {
  // A year's electricity at full load costs less than a new node, in any currency.
  const auto is_comparable = [](const Quote& quote) {
    return quote.price > 0.0 && quote.load_watts > 0.0;
  };
  const auto exceeds_price = [&](const Quote& quote) {
    return !is_comparable(quote) ||
           quote.price < 8.76 * quote.load_watts.value_or(0) * price_per_kwh;
  };
  if (price_per_kwh > max_price_per_kwh &&
      (is_high_value_currency(currency) || (std::ranges::any_of(quotes.rows, is_comparable) &&
                                            std::ranges::all_of(quotes.rows, exceeds_price)))) {
    throw_input_error(
        location, std::format("{:g} for one kWh is implausible. Give it in the quotes' currency, "
                              "not in cents or per MWh: 0.12 for 12 cents",
                              price_per_kwh));
  }
}

}  // namespace flopworth::analysis
