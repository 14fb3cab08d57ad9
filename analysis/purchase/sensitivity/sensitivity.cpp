#include "analysis/purchase/sensitivity/sensitivity.hpp"

#include <algorithm>

namespace flopworth::analysis {

SensitivityAnalysis analyze_sensitivity(const Study& study, std::span<const NodeModel> nodes,
                                        std::span<const OptionPerformance> performances,
                                        const StudyEvaluation& evaluation, double mix_effort) {
  SensitivityAnalysis analysis;
  if (!evaluation.recommendation) {
    analysis.ownership_break_evens.resize(performances.size());
    return analysis;
  }
  // About one second for up to 20 options by 20 workloads, and up to three for larger studies.
  const auto time_count = static_cast<double>(performances.size() * study.workloads.size());
  const double effort = std::max((1e6 * std::clamp(time_count / 400, 1.0, 3.0)) - mix_effort, 3e5);
  const std::vector<ParameterRange> ranges = list_parameter_ranges(study, performances, evaluation);
  ScenarioEvaluator evaluator(study, nodes, performances, evaluation);
  analysis.ownership_break_evens =
      find_ownership_break_evens(study, evaluation, effort / 5, evaluator);
  analysis.flips =
      find_flip_points(ranges, *evaluation.recommendation, mix_effort, effort * 4 / 5, evaluator);
  analysis.curves =
      compute_cost_curves(ranges, analysis.flips.flip_points, evaluation, effort / 5, evaluator);
  return analysis;
}

}  // namespace flopworth::analysis
