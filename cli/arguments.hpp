// Parses option values. Each function throws BadInput, naming the option.
#pragma once

#include <cstdint>
#include <string>

namespace flopworth::cli {

std::uint64_t parse_n(const std::string& text);

// "500ms", "120s", "10m", "1h", "2d"; a bare number is seconds.
double parse_seconds(const std::string& option, const std::string& text);

// Parses "10%" as 0.1. The result is above 0 and below 1.
double parse_fraction(const std::string& option, const std::string& text);

}  // namespace flopworth::cli
