// Finds the choices that could be cheaper than the recommendation within the ranges of the costs.
#pragma once

#include <span>
#include <vector>

#include "analysis/purchase/evaluation/evaluation.hpp"

namespace flopworth::analysis {

// `mix` with ranges for its throughput and cost: the same nodes at both ends of the times' ranges.
Mix add_mix_ranges(const MixProblem& problem, Mix mix);

// Cheapest first, and empty if there is no recommendation. An option whose speed may be understated
// is always among them. The mix of `evaluation` must have its ranges.
std::vector<Choice> find_close_rivals(const Study& study,
                                      std::span<const OptionPerformance> performances,
                                      const StudyEvaluation& evaluation);

}  // namespace flopworth::analysis
