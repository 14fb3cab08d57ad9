#include "common/formatting.hpp"

#include <algorithm>
#include <array>
#include <boost/locale/utf.hpp>
#include <charconv>
#include <cmath>
#include <format>

namespace flopworth {
namespace {

constexpr std::size_t line_width = 100;

// Control characters, line separators, the marks that reverse the direction of writing, and the two
// code points that XML forbids besides.
bool is_control_character(std::uint32_t code) {
  return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069) || code == 0x200e || code == 0x200f || code == 0x61c ||
         code == 0xfffe || code == 0xffff;
}

}  // namespace

std::string format_binary_size(std::uint64_t bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  auto size = static_cast<double>(bytes);
  std::size_t unit_index = 0;
  for (; size >= 1023.95; ++unit_index) {
    size /= 1024;
  }
  return std::format("{:g} {}", std::round(size * 10) / 10, units.at(unit_index));
}

std::string format_significant(double value, int digits) {
  const double size = std::abs(value);
  if (std::isnan(size) || size < 1e-6 || size >= 1e12) {
    return std::format("{:.{}g}", value, digits);
  }
  const double rounded_up = size * (1 + 0.5 * std::pow(10.0, -digits));  // 9.996 reads "10.0"
  const int decimals = digits - 1 - static_cast<int>(std::floor(std::log10(rounded_up)));
  return std::format("{:.{}f}", value, std::max(decimals, 0));
}

std::string format_exact(double value) {
  if (std::isnan(value) || std::abs(value) < 1e-4 || std::abs(value) >= 1e16) {
    return std::format("{}", value);
  }
  std::array<char, 32> text{};
  return {text.data(),
          std::to_chars(text.begin(), text.end(), value, std::chars_format::fixed).ptr};
}

std::string format_range(double low, double high) {
  return format_significant(low) + "-" + format_significant(high);
}

std::string format_percent(double fraction) {
  return std::format("{:.{}f}%", 100 * fraction, std::abs(fraction) < 0.0095 ? 1 : 0);
}

std::string format_integer(double value) {
  std::string text = std::format("{:.0f}", std::abs(value));
  for (std::size_t index = text.size(); index > 3; index -= 3) {
    text.insert(index - 3, ",");
  }
  return value <= -0.5 ? "-" + text : text;
}

std::string make_printable(std::string_view text) {
  namespace utf = boost::locale::utf;
  if (std::ranges::all_of(text, [](char byte) { return byte >= ' ' && byte <= '~'; })) {
    return std::string(text);
  }
  std::string sanitized;
  for (std::string_view::iterator next = text.begin(); next != text.end();) {
    const std::string_view::iterator start = next;
    const utf::code_point code = utf::utf_traits<char>::decode(next, text.end());
    if (!utf::is_valid_codepoint(code)) {
      next = start + 1;
      sanitized += '?';
    } else if (is_control_character(code)) {
      sanitized += '?';
    } else {
      sanitized.append(start, next);
    }
  }
  return sanitized;
}

std::string truncate_line(std::string_view text, std::size_t max_bytes) {
  std::size_t end = std::min(text.size(), max_bytes);
  while (end > 0 && end < text.size() && (static_cast<unsigned char>(text[end]) & 0xc0U) == 0x80) {
    --end;  // back to the start of a UTF-8 sequence
  }
  std::string line(text.substr(0, end));
  std::ranges::replace(line, '\n', ' ');
  return make_printable(line) + (end < text.size() ? "…" : "");
}

std::string truncate_name(std::string_view name) { return truncate_line(name, 200); }

std::string format_count(std::size_t count, std::string_view noun) {
  return std::format("{} {}{}", format_integer(static_cast<double>(count)), noun,
                     count == 1 ? "" : "s");
}

std::size_t get_text_width(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xc0U) != 0x80; });
}

std::string wrap_paragraph(std::string_view text, std::string_view prefix) {
  std::string spaced(text);
  std::ranges::replace(spaced, '\n', ' ');
  const std::string sanitized = make_printable(spaced);
  std::string lines(prefix);
  std::size_t column = prefix.size();
  for (std::size_t start = sanitized.find_first_not_of(' '); start != std::string::npos;) {
    const std::size_t end = sanitized.find(' ', start);
    const std::string word = sanitized.substr(start, end - start);
    if (column > prefix.size() && column + 1 + get_text_width(word) > line_width) {
      lines += "\n" + std::string(prefix.size(), ' ');
      column = prefix.size();
    } else if (column > prefix.size()) {
      lines += ' ';
      ++column;
    }
    lines += word;
    column += get_text_width(word);
    start = sanitized.find_first_not_of(' ', end);
  }
  return lines + "\n";
}

std::string format_notes(const std::vector<std::string>& notes) {
  std::string text = notes.empty() ? "" : "\nNotes:\n";
  for (const std::string& note : notes) {
    text += wrap_paragraph(note, "  - ");
  }
  return text;
}

}  // namespace flopworth
