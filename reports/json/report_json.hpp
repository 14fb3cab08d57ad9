// Renders a report as flopworth.report/1 JSON.
#pragma once

#include <string>

#include "analysis/comparison/report.hpp"

namespace flopworth::reports {

std::string render_report_json(const analysis::Report& report);

}  // namespace flopworth::reports
