// Formats the values of a decision that the text and the HTML renderer both show.
#pragma once

#include <cmath>
#include <cstdint>
#include <format>
#include <string>
#include <string_view>

#include "analysis/purchase/decision.hpp"
#include "common/formatting.hpp"

namespace flopworth::reports {

// "0.25-0.31", or "0.25 or more" for an unbounded range.
inline std::string format_estimate_range(const analysis::Estimate& estimate) {
  return std::isfinite(estimate.high) ? format_range(estimate.low, estimate.high)
                                      : format_significant(estimate.low) + " or more";
}

// "CPUs 500 GFLOP/s (cpu:0)"
inline std::string format_kernel_rate(std::string_view prefix, const analysis::KernelRate& kernel) {
  return std::format("{} {} {} ({})", prefix, format_significant(kernel.rate), kernel.unit,
                     kernel.source);
}

inline std::uint64_t count_mix_nodes(const analysis::Mix& mix) {
  std::uint64_t node_count = 0;
  for (const analysis::MixPart& part : mix.parts) {
    node_count += part.node_count;
  }
  return node_count;
}

inline constexpr std::string_view missing_data_instructions =
    "Run this on a node of that type, and add the new file to the quote's 'results' column "
    "(separate several files with '|'):";

}  // namespace flopworth::reports
