// Renders a results file as the terminal text of `run`, `cluster` and `burn`.
#pragma once

#include <string>

#include "results/results.hpp"

namespace flopworth::reports {

// For each device that has results: a heading, the rows, their notes and a summary.
std::string render_results_text(const results::Results& results);

}  // namespace flopworth::reports
