// The result of `flopworth decide`: the cost of each option and of the best mix, the
// recommendation, its confidence and its sensitivity. The subdirectories are its stages:
//
//   input/ -> performance/ -> evaluation/ (with solver/) -> sensitivity/
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/purchase/evaluation/evaluation.hpp"
#include "analysis/purchase/input/study.hpp"
#include "analysis/purchase/performance/diagnostics.hpp"
#include "analysis/purchase/performance/option_performance.hpp"
#include "analysis/purchase/sensitivity/sensitivity.hpp"
#include "results/results_cache.hpp"

namespace flopworth::analysis {

enum class Confidence { clear, too_close, insufficient_data };

struct OptionEvaluation : OptionCost {
  std::string name;
  OptionPerformance performance;
  std::optional<OwnershipBreakEven> ownership_break_even;  // only for a rented option
};

struct Decision : OptionRanking {
  std::vector<OptionEvaluation> options;  // in the order of the quotes
  std::vector<Choice> close_rivals;  // the choices that could cost less than the recommended one
  Confidence confidence = Confidence::insufficient_data;
  std::vector<FlipPoint> flip_points;        // the nearest by ratio first
  std::vector<StableRange> stable_ranges;    // one for each parameter
  std::vector<CostCurve> curves;             // the most sensitive parameter first
  std::vector<const Part*> projected_parts;  // owned by the study's catalogue
  std::vector<MissingData> missing_data;
  std::vector<std::string> notes;
};

inline std::string get_choice_name(const Decision& decision, Choice choice) {
  return choice == mix_choice ? std::string(mix_name) : decision.options[choice].name;
}

// Whether an option's speed may exceed its range, so that no lead over it is clear.
inline bool is_understated(const Decision& decision, Choice choice) {
  return choice != mix_choice && decision.options[choice].performance.diagnostics.is_understated(
                                     decision.options[choice].name);
}

// Throws BadInput.
Decision make_decision(const Study& study, results::ResultsCache& files);

}  // namespace flopworth::analysis
