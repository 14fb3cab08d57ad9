// Detects amounts of money that are wrong by a factor such as 1000. The currency is arbitrary, so
// each amount is checked against the others.
#pragma once

#include <string>

#include "analysis/purchase/input/quotes.hpp"
#include "common/input/input_error.hpp"

namespace flopworth::analysis {

// Both throw BadInput.
void check_price_scales(const Quotes& quotes);
void check_electricity_price(double price_per_kwh, const std::string& currency,
                             const Quotes& quotes, const std::string& location);

}  // namespace flopworth::analysis
