// Finds the flip points: the parameter values at which the recommendation changes.
#pragma once

#include <span>
#include <vector>

#include "analysis/purchase/sensitivity/parameters.hpp"
#include "analysis/purchase/sensitivity/scenario_evaluator.hpp"

namespace flopworth::analysis {

// With all other parameters unchanged, the recommendation holds at `last_stable_value` and is
// `new_recommendation` at `value`.
struct FlipPoint {
  StudyParameter parameter;
  double value = 0;
  double last_stable_value = 0;
  Choice new_recommendation = 0;
};

// The interval around the current value in which no other recommendation was found.
struct StableRange {
  StudyParameter parameter;
  double low = 0;
  double high = 0;
  bool has_flip_point = false;  // at either end
  bool is_truncated = false;    // the search reached its effort limit
};

struct FlipAnalysis {
  std::vector<FlipPoint> flip_points;      // in ascending order of compute_change_factor
  std::vector<StableRange> stable_ranges;  // one for each parameter
};

// `mix_effort` is what the unchanged study's mix took. It predicts whether `max_effort` suffices
// for an exact solution at every step.
FlipAnalysis find_flip_points(std::span<const ParameterRange> ranges, Choice recommendation,
                              double mix_effort, double max_effort, ScenarioEvaluator& evaluator);

}  // namespace flopworth::analysis
