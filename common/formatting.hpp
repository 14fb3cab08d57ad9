// Formats numbers and untrusted text for display.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace flopworth {

// The limit on the rows or violations in text output. JSON output has no limit.
inline constexpr std::size_t max_printed_rows = 200;

std::string format_binary_size(std::uint64_t bytes);  // "1.5 GiB"

// At least `digits` significant digits, without an exponent from 1e-6 to 1e12: "0.0123", "45678".
std::string format_significant(double value, int digits = 3);

// The fewest digits that round-trip `value`, without an exponent from 1e-4 to 1e16: "100000".
std::string format_exact(double value);

std::string format_range(double low, double high);  // "205-215"
std::string format_percent(double fraction);        // "69%", "0.4%"
std::string format_integer(double value);           // "16,284"

// `text` with '?' in place of each control character and each byte that is not valid UTF-8.
std::string make_printable(std::string_view text);

// `text` made printable, on one line, and truncated with an ellipsis after `max_bytes`.
std::string truncate_line(std::string_view text, std::size_t max_bytes);

// truncate_line with a limit of 200 bytes.
std::string truncate_name(std::string_view name);

std::string format_count(std::size_t count, std::string_view noun);  // "1 host", "1,000 hosts"

// The first three names and the count of the rest: "a, b, c and 2 others".
std::string format_truncated_list(const auto& names) {
  constexpr std::size_t max_listed_names = 3;
  std::string text;
  std::size_t count = 0;
  for (const auto& name : names) {
    if (count++ == max_listed_names) {
      return text + " and " + format_count(names.size() - max_listed_names, "other");
    }
    text += (text.empty() ? "" : ", ") + truncate_name(name);
  }
  return text;
}

// The number of characters in UTF-8 text.
std::size_t get_text_width(std::string_view text);

// `text` made printable and wrapped at 100 columns. The first line starts with `prefix`, and the
// others are indented by its width.
std::string wrap_paragraph(std::string_view text, std::string_view prefix = "");

// A list under the heading "Notes:", or "" if there are none.
std::string format_notes(const std::vector<std::string>& notes);

}  // namespace flopworth
