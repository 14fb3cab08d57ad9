// Validates a results file beyond the types of its fields.
#pragma once

#include "results/results.hpp"

namespace flopworth::results {

// The range is far wider than any hardware needs, yet no ratio of two values overflows.
inline bool is_plausible_value(double value) { return value >= 1e-18 && value <= 1e18; }

// Throws BadInput, naming the location and the cause.
void validate_results(const Results& results);

}  // namespace flopworth::results
