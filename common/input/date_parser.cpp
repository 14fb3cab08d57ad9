#include "common/input/date_parser.hpp"

#include <algorithm>
#include <ctime>
#include <format>
#include <optional>
#include <regex>

namespace flopworth {
namespace {

Date to_date(const std::tm& time) {
  return std::chrono::year(time.tm_year + 1900) / (time.tm_mon + 1) / time.tm_mday;
}

// Uses the first of `formats` that consumes all of `text` and gives a valid date from 1900 on.
std::optional<Date> parse_date(const std::string& text,
                               std::initializer_list<const char*> formats) {
  for (const char* format : formats) {
    std::tm time{};
    const char* end = ::strptime(text.c_str(), format, &time);
    if (end != nullptr && *end == '\0' && time.tm_year >= 0 && to_date(time).ok()) {
      return to_date(time);
    }
  }
  return std::nullopt;
}

struct DateCandidates {
  std::optional<Date> unambiguous;
  std::optional<Date> day_first;
  std::optional<Date> month_first;
};

// A spreadsheet's count of days since 1899-12-30, for the years 2000 to 2099.
std::optional<Date> parse_serial_date(const std::string& cell) {
  static const std::regex serial(R"(\d{5}([.,]\d+)?)");
  const int day_count = std::regex_match(cell, serial) ? std::stoi(cell) : 0;
  if (day_count < 36526 || day_count > 73050) {
    return std::nullopt;
  }
  return Date(std::chrono::sys_days(std::chrono::year(1899) / 12 / 30) +
              std::chrono::days(day_count));
}

DateCandidates parse_date_candidates(const std::string& cell) {
  if (const std::optional<Date> date = parse_serial_date(cell)) {
    return {date};
  }
  // A time of day, a weekday, and the ending of "1st".
  static const std::regex ignored_parts(
      R"([ T]\d\d?:\d\d.*$|^[A-Z][a-z]+day\b|(\d)(st|nd|rd|th)\b)");
  static const std::regex digits_only(R"(^(\d{4})(\d\d)(\d\d)$)");
  static const std::regex separators(R"([^[:alnum:]]+)");
  static const std::regex outer_separators("^/|/$");
  std::string text = std::regex_replace(cell, ignored_parts, "$1");
  const bool has_dots = text.contains('.');
  text = std::regex_replace(text, digits_only, "$1/$2/$3");
  text = std::regex_replace(std::regex_replace(text, separators, "/"), outer_separators, "");
  const DateCandidates candidates{
      parse_date(text, {"%Y/%m/%d", "%Y/%b/%d", "%d/%b/%Y", "%d/%b/%y", "%b/%d/%Y", "%b/%d/%y"}),
      parse_date(text, {"%d/%m/%Y", "%d/%m/%y"}), parse_date(text, {"%m/%d/%Y", "%m/%d/%y"})};
  if (candidates.unambiguous || (has_dots && candidates.day_first)) {
    return {candidates.unambiguous ? candidates.unambiguous : candidates.day_first};
  }
  return candidates;
}

}  // namespace

std::vector<std::vector<Date>> parse_date_column(std::span<const std::string> cells) {
  std::vector<DateCandidates> column(cells.size());
  std::ranges::transform(cells, column.begin(), parse_date_candidates);
  const bool shows_day_first = std::ranges::any_of(
      column, [](const DateCandidates& cell) { return cell.day_first && !cell.month_first; });
  const bool shows_month_first = std::ranges::any_of(
      column, [](const DateCandidates& cell) { return cell.month_first && !cell.day_first; });

  std::vector<std::vector<Date>> dates_by_cell;
  for (DateCandidates& cell : column) {
    if (cell.day_first && cell.month_first && shows_day_first != shows_month_first) {
      (shows_day_first ? cell.month_first : cell.day_first).reset();
    }
    std::vector<Date>& dates = dates_by_cell.emplace_back();
    for (const std::optional<Date>& date : {cell.unambiguous, cell.day_first, cell.month_first}) {
      if (date && !std::ranges::contains(dates, *date)) {
        dates.push_back(*date);
      }
    }
    std::ranges::sort(dates);
  }
  return dates_by_cell;
}

std::string format_iso_date(const Date& date) {
  return std::format("{}-{:02}-{:02}", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
}

Date get_local_date() {
  const std::time_t now = std::time(nullptr);
  std::tm time{};
  ::localtime_r(&now, &time);
  return to_date(time);
}

}  // namespace flopworth
