// The report sections for `cluster` and `burn` results: their shared tables, and charts.
#pragma once

#include "analysis/comparison/report.hpp"
#include "reports/document/document.hpp"

namespace flopworth::reports::html {

Section make_cluster_section(const analysis::Report& report);
Section make_burn_section(const analysis::Report& report);

}  // namespace flopworth::reports::html
