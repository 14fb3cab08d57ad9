// Renders a run comparison as flopworth.comparison/1 JSON.
#pragma once

#include <string>

#include "analysis/comparison/run_comparison.hpp"

namespace flopworth::reports {

std::string render_comparison_json(const analysis::RunComparison& comparison);

}  // namespace flopworth::reports
