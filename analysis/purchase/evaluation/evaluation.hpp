// Costs and ranks a study's options and recommends one. The verdict and every scenario of the
// sensitivity analysis come from evaluate_study.
#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "analysis/purchase/evaluation/cost.hpp"
#include "analysis/purchase/evaluation/mix.hpp"
#include "analysis/purchase/input/study.hpp"
#include "analysis/purchase/performance/option_performance.hpp"

namespace flopworth::analysis {

// An index into the quotes, or `mix_choice`.
using Choice = std::size_t;
inline constexpr Choice mix_choice = std::numeric_limits<Choice>::max();
inline constexpr std::string_view mix_name = "mix";

// The relative saving that a mix needs to outrank an option. It only absorbs rounding errors.
inline constexpr double mix_margin = 1e-9;

struct OptionRanking {
  std::vector<std::size_t> ranking;  // the options that have a cost, cheapest first
  std::optional<Mix> mix;
  std::optional<std::size_t> mix_rank;     // its index in `ranking`, if it has several node types
  std::optional<std::size_t> best_single;  // absent while any option has insufficient data
  std::optional<Choice> recommendation;    // `best_single` or the mix
  std::optional<Choice> best_owned;        // the cheapest choice that is not rented or an upgrade
  std::optional<Estimate> owned_hours;     // its baseline hours, if a limit sets its size
  std::optional<double> baseline_cost;     // per hour, even if the limits allow no baseline node
};

struct StudyEvaluation : OptionRanking {
  std::vector<OptionCost> options;  // in the order of the quotes
};

// Finds the best mix, or declines to. `without_mix` has the costs that a mix must undercut.
using MixSearch = std::function<std::optional<Mix>(const MixProblem& problem,
                                                   const StudyEvaluation& without_mix)>;

// `performances` has one element per quote. `search_mix` is called once if the study admits a mix,
// and otherwise not at all. Throws BadInput.
StudyEvaluation evaluate_study(const Study& study, std::span<const OptionPerformance> performances,
                               const MixSearch& search_mix);

// `evaluation` is a StudyEvaluation or a Decision.
std::optional<Estimate> get_choice_cost(const auto& evaluation, Choice choice) {
  if (choice != mix_choice) {
    return evaluation.options[choice].cost;
  }
  return evaluation.mix ? std::optional(evaluation.mix->cost) : std::nullopt;
}

// The central value of get_choice_cost, or 0 if `choice` has no cost.
double get_cost_value(const StudyEvaluation& evaluation, Choice choice);

// `ranking` with the mix inserted at `mix_rank`.
std::vector<Choice> list_choices_by_cost(const OptionRanking& ranking);

}  // namespace flopworth::analysis
