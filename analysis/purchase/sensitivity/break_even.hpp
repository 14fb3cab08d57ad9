// Costs as a function of one parameter: curves for charts, and the utilisation at which owning
// costs as much as renting.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/purchase/sensitivity/flip_points.hpp"
#include "analysis/purchase/sensitivity/parameters.hpp"
#include "analysis/purchase/sensitivity/scenario_evaluator.hpp"

namespace flopworth::analysis {

struct CostCurve {
  struct Series {
    Choice choice = 0;
    // Per baseline hour, at each value. Absent if the choice is infeasible or was not solved.
    std::vector<std::optional<double>> costs;
  };
  StudyParameter parameter;
  bool is_logarithmic = false;
  std::vector<double> values;  // ascending, including the current value and the flip points
  std::vector<Series> series;
};

// The utilisations at which the best owned fleet is cheaper than a rented option.
struct OwnershipBreakEven {
  enum class Condition { always, never, above, below };
  Condition condition = Condition::never;
  double utilisation = 0;  // for `above` and `below`
};

// Curves for the parameters of the nearest `flip_points`, and then for the first of `ranges`.
std::vector<CostCurve> compute_cost_curves(std::span<const ParameterRange> ranges,
                                           std::span<const FlipPoint> flip_points,
                                           const OptionRanking& ranking, double max_effort,
                                           ScenarioEvaluator& evaluator);

// One element per quote. It is absent if the option is not rented, if there is no fleet to own, or
// if `max_effort` was reached.
std::vector<std::optional<OwnershipBreakEven>> find_ownership_break_evens(
    const Study& study, const OptionRanking& ranking, double max_effort,
    ScenarioEvaluator& evaluator);

}  // namespace flopworth::analysis
