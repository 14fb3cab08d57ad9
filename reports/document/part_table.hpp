// The published specifications of catalogue parts, as table cells.
#pragma once

#include <string>
#include <vector>

#include "analysis/hardware/part.hpp"
#include "reports/document/document.hpp"

namespace flopworth::reports {

std::vector<TableColumn> make_part_columns();
std::vector<std::string> make_part_cells(const analysis::Part& part);

// Each as "URL (opened 2027-01-03)". A user's file that overrides the entry comes first.
std::vector<std::string> format_part_sources(const analysis::Part& part);

}  // namespace flopworth::reports
