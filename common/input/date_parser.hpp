// Parses dates in the formats that people and spreadsheets use.
#pragma once

#include <chrono>
#include <span>
#include <string>
#include <vector>

namespace flopworth {

using Date = std::chrono::year_month_day;

// For each cell of one column, the dates that it can mean, earliest first. 01/02/2027 has two,
// unless other cells show whether the day or the month comes first. An invalid cell has none.
std::vector<std::vector<Date>> parse_date_column(std::span<const std::string> cells);

std::string format_iso_date(const Date& date);  // "2027-02-01"

Date get_local_date();  // in the local time zone

}  // namespace flopworth
