#include "common/input/date_parser.hpp"

#include <gmock/gmock.h>

namespace flopworth {
namespace {

// The candidate dates of the column's first cell.
std::string parse_first_date(const std::vector<std::string>& column) {
  const std::vector<Date> dates = parse_date_column(column).at(0);
  std::string text;
  for (const Date& date : dates) {
    text += (text.empty() ? "" : " or ") + format_iso_date(date);
  }
  return text;
}

TEST(Dates, AllFormatsGiveTheSameDate) {
  for (const char* cell :
       {"2027-03-01", "2027/3/1", "20270301", "2027-03-01T00:00:00Z", "2027-03-01 12:30",
        "1.3.2027", "01.03.27", "1 March 2027", "1st Mar. 2027", "01-MAR-27", "March 1, 2027",
        "Monday, March 1st, 2027", "46447", "46447.5"}) {
    EXPECT_EQ(parse_first_date({cell}), "2027-03-01") << cell;
  }
}

TEST(Dates, OtherCellsDisambiguateDayAndMonth) {
  EXPECT_EQ(parse_first_date({"01/03/2027"}), "2027-01-03 or 2027-03-01");
  EXPECT_EQ(parse_first_date({"01/03/2027", "13/03/2027"}), "2027-03-01");
  EXPECT_EQ(parse_first_date({"1/3/27", "3/13/27"}), "2027-01-03");
  EXPECT_EQ(parse_first_date({"1/3/27", "3/13/27", "13/3/27"}), "2027-01-03 or 2027-03-01");
}

TEST(Dates, InvalidDateHasNoCandidates) {
  for (const char* cell : {"", "30 days", "March 2027", "03/2027", "2027-02-30", "12345"}) {
    EXPECT_EQ(parse_first_date({cell}), "") << cell;
  }
}

}  // namespace
}  // namespace flopworth
