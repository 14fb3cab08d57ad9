// Derives the metrics of a results file from its samples.
#pragma once

#include "results/results.hpp"

namespace flopworth::results {

// Sets each row's medians, intervals and fractions, and the device summaries. A rate far above the
// device's nominal peak changes its row's status to wrong_result.
Results derive_metrics(Results results);

inline constexpr std::string_view low_fraction_note =
    "under half of the device's measured roofline, by the flops and bytes that this row counts";

// Whether a measured row's stored medians differ from those that its samples and work count give,
// as in an edited file.
bool contradicts_samples(const MeasurementResult& row);

}  // namespace flopworth::results
