#include "analysis/acceptance/host_list.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <format>
#include <optional>
#include <set>

#include "common/errors.hpp"
#include "common/files.hpp"
#include "common/input/spreadsheet.hpp"
#include "common/names.hpp"
#include "results/formatting.hpp"

namespace flopworth::analysis {
namespace {

constexpr std::size_t max_hosts = 1'000'000;
constexpr std::size_t max_name_length = 255;
constexpr std::uint64_t max_host_file_bytes = 64 << 20;

[[noreturn]] void throw_host_list_error(const std::string& cause) {
  throw BadInput("--expect-hosts: " + cause);
}

void check_host_limit(std::size_t count) {
  if (count > max_hosts) {
    throw_host_list_error("more than the limit of 1,000,000 hosts");
  }
}

std::optional<std::size_t> parse_host_number(std::string_view text) {
  std::size_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number)
                                                                  : std::nullopt;
}

// Splits `text` at the `separators` that are not between square brackets.
std::vector<std::string_view> split_outside_brackets(std::string_view text,
                                                     std::string_view separators = ",; \t") {
  std::vector<std::string_view> items;
  std::size_t start = 0;
  bool in_brackets = false;
  for (std::size_t i = 0; i <= text.size(); ++i) {
    in_brackets = i < text.size() && (text[i] == '[' || (in_brackets && text[i] != ']'));
    if (i == text.size() || (!in_brackets && separators.contains(text[i]))) {
      if (i > start) {
        items.push_back(text.substr(start, i - start));
      }
      start = i + 1;
    }
  }
  return items;
}

void expand_host_ranges(const std::string& prefix, std::string_view pattern,
                        std::vector<std::string>& names) {
  const std::size_t open = pattern.find('[');
  const std::size_t close = pattern.find(']');
  if (prefix.size() + std::min(open, pattern.size()) > max_name_length) {
    throw_host_list_error("a name is longer than the limit of 255 bytes");
  }
  if (open == std::string_view::npos && close == std::string_view::npos) {
    check_host_limit(names.size() + 1);
    names.push_back(prefix + std::string(pattern));
    if (names.back().empty() || names.back().find_first_of("\"{}=^/") != std::string::npos) {
      throw_host_list_error(make_printable(std::format("'{}' is not a host name", names.back())));
    }
    return;
  }
  const auto ranges = close != std::string_view::npos && open < close
                          ? split_outside_brackets(pattern.substr(open + 1, close - open - 1))
                          : std::vector<std::string_view>();
  if (ranges.empty()) {
    throw_host_list_error(std::format(
        "'{}{}' has unbalanced or empty brackets; write a range as n[01-16]", prefix, pattern));
  }
  for (const std::string_view range : ranges) {
    const std::string_view low = range.substr(0, range.find('-'));
    const auto first = parse_host_number(low);
    const auto last = low == range ? first : parse_host_number(range.substr(low.size() + 1));
    if (!first || !last || *last < *first) {
      throw_host_list_error(std::format("'{}' is not an ascending range, such as 01-16", range));
    }
    check_host_limit(*last - *first);
    for (std::size_t i = 0; i <= *last - *first; ++i) {
      expand_host_ranges(
          std::format("{}{}{:0{}}", prefix, pattern.substr(0, open), *first + i, low.size()),
          pattern.substr(close + 1), names);
    }
  }
}

// "localhost#2" is a name, as `cluster` gives it to the second host of one name.
std::string_view strip_comment(std::string_view line) {
  line = line.substr(0, line.find("//"));
  for (std::size_t index = 0; index < line.size(); ++index) {
    const auto is_alphanumeric = [&](std::size_t at) {
      return at < line.size() && std::isalnum(static_cast<unsigned char>(line[at])) != 0;
    };
    if (line[index] == '#' &&
        !(is_alphanumeric(index - 1) && parse_host_number(line.substr(index + 1, 1)))) {
      return line.substr(0, index);
    }
  }
  return line;
}

// Drops "slots=8" and "slots = 8", Open MPI's "user@", MPICH's ":8" and Slurm's "*8". Of
// slurm.conf's settings, only NodeName holds hosts.
void append_line_hosts(std::string_view line, std::vector<std::string_view>& hosts) {
  const std::vector<std::string_view> words = split_outside_brackets(strip_comment(line), " \t");
  for (std::size_t index = 0; index < words.size(); ++index) {
    std::string_view word = words[index];
    if (to_lower_case(word).starts_with("nodename=")) {
      word.remove_prefix(word.find('=') + 1);
    } else if (word.contains('=') || (index > 0 && words[index - 1].ends_with('=')) ||
               (index + 1 < words.size() && words[index + 1].starts_with('='))) {
      continue;
    }
    for (std::string_view host : split_outside_brackets(word)) {
      host.remove_prefix(host.find('@') + 1);
      hosts.push_back(host.substr(0, host.find_first_of(":*")));
    }
  }
}

}  // namespace

ExpectedHosts load_expected_hosts(const std::string& argument) {
  std::error_code error;
  const bool is_path =
      argument.starts_with('/') ||
      (!parse_host_number(argument) && std::filesystem::is_regular_file(argument, error));
  return parse_expected_hosts(is_path ? read_file(argument, max_host_file_bytes) : argument);
}

ExpectedHosts parse_expected_hosts(std::string_view text) {
  std::vector<std::string_view> items;
  for (text = strip_byte_order_mark(text); !text.empty();) {
    const std::size_t length = std::min(text.find_first_of("\r\n"), text.size());
    append_line_hosts(text.substr(0, length), items);
    text.remove_prefix(std::min(length + 1, text.size()));
  }
  if (items.empty() || parse_host_number(items[0]) == 0U || items[0].starts_with('-')) {
    throw_host_list_error("expected a host count of at least 1, or host names");
  }
  if (const auto count = parse_host_number(items[0]); count && items.size() == 1) {
    return {*count};
  }
  std::vector<std::string> names;
  for (const std::string_view item : items) {
    expand_host_ranges("", item, names);
  }
  std::set<std::string> seen;
  std::erase_if(names,
                [&](const std::string& name) { return !seen.insert(to_lower_case(name)).second; });
  return {names.size(), names};
}

}  // namespace flopworth::analysis
