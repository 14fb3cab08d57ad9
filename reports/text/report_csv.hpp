// Renders a report as one CSV table.
#pragma once

#include <string>

#include "analysis/comparison/report.hpp"

namespace flopworth::reports {

// One line per result and per priced rate. The notes of `report.value` are not included.
std::string render_report_csv(const analysis::Report& report);

}  // namespace flopworth::reports
