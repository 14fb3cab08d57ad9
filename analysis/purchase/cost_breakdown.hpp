// Splits the cost of an option or of the mix into hardware, support, electricity, porting and rent.
#pragma once

#include <array>
#include <optional>

#include "analysis/purchase/decision.hpp"
#include "analysis/purchase/input/study.hpp"

namespace flopworth::analysis {

inline constexpr std::array cost_component_names{"hardware", "support", "electricity", "porting",
                                                 "rent"};
using CostComponents = std::array<double, cost_component_names.size()>;

struct CostBreakdown {
  CostComponents per_baseline_hour{};  // adds up to the choice's cost
  // Of the whole fleet over the study's horizon. Absent for a rented option, which has no fleet.
  std::optional<CostComponents> lifetime;
  double lifetime_total = 0;
};

// `choice` must have a cost.
CostBreakdown compute_cost_breakdown(const Study& study, const Decision& decision, Choice choice);

}  // namespace flopworth::analysis
