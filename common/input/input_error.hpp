// Errors for invalid user input, each with the location at which it was found.
#pragma once

#include <format>
#include <span>
#include <string>
#include <string_view>

#include "common/errors.hpp"
#include "common/formatting.hpp"
#include "common/names.hpp"

namespace flopworth {

// Longer names and cells are rejected, which bounds the search for a nearest name.
inline constexpr std::size_t max_name_bytes = 200;
inline constexpr std::uint64_t max_text_input_bytes = 1 << 20;

// An example of `location` is "quotes.csv, line 3, column price".
[[noreturn]] inline void throw_input_error(std::string_view location, std::string_view message) {
  throw BadInput(make_printable(std::format("{}: {}", location, message)));
}

// resolve_name, with `location` in its error message.
inline std::string resolve_input_name(std::string_view location, std::string_view category,
                                      std::string_view name,
                                      std::span<const std::string> known_names) {
  try {
    return resolve_name(category, name.substr(0, max_name_bytes + 1), known_names);
  } catch (const BadInput& error) {
    throw_input_error(location, error.what());
  }
}

// The closed interval of valid values. Finite bounds keep every later product finite.
struct ValueRange {
  double min;
  double max;

  bool contains(double value) const { return value >= min && value <= max; }

  double require_contains(double value, std::string_view location) const {
    if (!contains(value)) {
      throw_input_error(location, std::format("expected a number from {:g} to {:g}, found {:g}",
                                              min, max, value));
    }
    return value;
  }
};

}  // namespace flopworth
