// The outcome counts and the compared values of a run comparison.
#pragma once

#include <array>
#include <cstddef>
#include <optional>

#include "analysis/comparison/run_comparison.hpp"

namespace flopworth::analysis {

// Indexed by ComparisonOutcome.
std::array<std::size_t, outcome_names.size()> count_outcomes(const RunComparison& comparison);

// The median of `row` that is compared with `other`, if `row` is measured. Either may be null.
std::optional<double> get_compared_median(const results::MeasurementResult* row,
                                          const results::MeasurementResult* other);

}  // namespace flopworth::analysis
