// Renders a run comparison as terminal text.
#pragma once

#include <string>

#include "analysis/comparison/run_comparison.hpp"

namespace flopworth::reports {

std::string render_comparison_text(const analysis::RunComparison& comparison);

}  // namespace flopworth::reports
