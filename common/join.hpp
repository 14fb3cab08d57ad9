// Joins the elements of a range into one string.
#pragma once

#include <format>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>

namespace flopworth {

// Each element is formatted as by "{}".
std::string join(std::ranges::input_range auto&& elements, std::string_view separator) {
  std::string text;
  std::string_view prefix;
  for (const auto& element : elements) {
    text += std::format("{}{}", std::exchange(prefix, separator), element);
  }
  return text;
}

}  // namespace flopworth
