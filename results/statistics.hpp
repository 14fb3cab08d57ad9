// The median of a set of samples and its distribution-free 95% interval.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "results/results.hpp"

namespace flopworth::results {

// The fewest samples whose extremes enclose the true median with a probability of 95%.
inline constexpr std::size_t min_sample_count = 6;

// `values` must not be empty.
double compute_median(std::vector<double> values);

// The interval is a pair of order statistics. Needs at least min_sample_count samples.
MedianInterval compute_median_interval(std::span<const double> samples);

}  // namespace flopworth::results
