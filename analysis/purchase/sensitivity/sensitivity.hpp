// The sensitivity analysis: how the verdict and the costs respond to each input of a study.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/purchase/sensitivity/break_even.hpp"
#include "analysis/purchase/sensitivity/flip_points.hpp"

namespace flopworth::analysis {

struct SensitivityAnalysis {
  FlipAnalysis flips;
  std::vector<CostCurve> curves;
  std::vector<std::optional<OwnershipBreakEven>> ownership_break_evens;  // one for each quote
};

// `mix_effort` is what the mix of `evaluation` took. Without a recommendation nothing is varied.
SensitivityAnalysis analyze_sensitivity(const Study& study, std::span<const NodeModel> nodes,
                                        std::span<const OptionPerformance> performances,
                                        const StudyEvaluation& evaluation, double mix_effort);

}  // namespace flopworth::analysis
