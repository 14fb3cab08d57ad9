#include "analysis/purchase/sensitivity/scenario_evaluator.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/errors.hpp"

namespace flopworth::analysis {
namespace {

constexpr std::size_t max_cached_mix_count = 16;

// The work outside the solver for one option, in the solver's units of effort.
constexpr double evaluation_effort = 2;
constexpr double evaluation_effort_per_workload = 0.05;
constexpr double workload_update_effort = 4;

}  // namespace

ScenarioEvaluator::ScenarioEvaluator(const Study& study, std::span<const NodeModel> nodes,
                                     std::span<const OptionPerformance> performances,
                                     const StudyEvaluation& evaluation)
    : original_(study),
      study_(study),
      performances_(performances.begin(), performances.end()),
      performance_model_(nodes) {
  if (evaluation.mix) {
    cached_mixes_.push_back({MixProblem(study, performances, evaluation.options), *evaluation.mix});
  }
}

std::optional<ScenarioOutcome> ScenarioEvaluator::find_outcome(const StudyParameter& parameter,
                                                               double value,
                                                               const SolverOptions& options) {
  MixSearchResult result;
  const std::optional<StudyEvaluation> evaluation = evaluate(
      parameter, value, [&](const MixProblem& problem, const StudyEvaluation& without_mix) {
        result = search_cheapest(problem, without_mix, options);
        return result.mix;
      });
  if (!evaluation) {
    return ScenarioOutcome{};
  }
  if (!result.is_determined) {
    return std::nullopt;
  }
  return ScenarioOutcome{result.is_cheapest ? mix_choice : evaluation->recommendation,
                         result.is_exact};
}

std::optional<StudyEvaluation> ScenarioEvaluator::evaluate_costs(const StudyParameter& parameter,
                                                                 double value, double max_effort) {
  bool is_mix_omitted = false;
  std::optional<StudyEvaluation> evaluation =
      evaluate(parameter, value, [&](const MixProblem& problem, const StudyEvaluation&) {
        std::optional<Mix> mix =
            find_cached_mix(problem).or_else([&] { return solve_mix(problem, max_effort); });
        is_mix_omitted = !mix;
        return mix;
      });
  if (evaluation && is_mix_omitted) {
    for (std::size_t index = 0; index < evaluation->options.size(); ++index) {
      if (depends_on_mix(index)) {
        evaluation->options[index].cost.reset();
      }
    }
    evaluation->best_owned.reset();
  }
  return evaluation;
}

std::optional<StudyEvaluation> ScenarioEvaluator::evaluate(const StudyParameter& parameter,
                                                           double value,
                                                           const MixSearch& search_mix) {
  if (changed_parameter_ && *changed_parameter_ != parameter) {
    apply_parameter(*changed_parameter_, changed_parameter_->current_value);
  }
  changed_parameter_ = parameter;
  apply_parameter(parameter, value);
  effort_ += static_cast<double>(performances_.size()) *
             (evaluation_effort +
              (evaluation_effort_per_workload * static_cast<double>(study_.workloads.size())));
  try {
    return evaluate_study(study_, performances_, search_mix);
  } catch (const BadInput&) {
    return std::nullopt;
  }
}

// Recomputes only the times that depend on `parameter`.
void ScenarioEvaluator::apply_parameter(const StudyParameter& parameter, double value) {
  set_parameter(study_, original_, parameter, value);
  if (parameter.workload_index) {
    for (std::size_t index = 0; index < performances_.size(); ++index) {
      performance_model_.update_workload(study_, *parameter.workload_index, index,
                                         performances_[index]);
    }
    effort_ += workload_update_effort * static_cast<double>(performances_.size());
  } else if (parameter.kind == StudyParameter::Kind::timings && parameter.option_index) {
    for (std::size_t w = 0; w < study_.workloads.size(); ++w) {
      performance_model_.update_workload(study_, w, *parameter.option_index,
                                         performances_[*parameter.option_index]);
    }
  }
}

// Tries the methods in ascending order of effort: lower bound, cache, relaxation, exact solution.
ScenarioEvaluator::MixSearchResult ScenarioEvaluator::search_cheapest(
    const MixProblem& problem, const StudyEvaluation& without_mix, const SolverOptions& options) {
  if (problem.node_types.size() < 2 || !without_mix.best_single || !without_mix.best_owned) {
    return {};
  }
  // A mix that only undercuts the other owned fleets still changes such a rented node's cost.
  const bool affects_rent = std::ranges::any_of(
      without_mix.ranking, [&](std::size_t option_index) { return depends_on_mix(option_index); });
  const double rival_cost = get_cost_value(
      without_mix, affects_rent ? *without_mix.best_owned : *without_mix.best_single);
  if (problem.compute_cost_lower_bound() >= rival_cost * (1 - (mix_margin / 2))) {
    return {};
  }
  if (std::optional<Mix> mix = options.allows_cache ? find_cached_mix(problem) : std::nullopt) {
    return {.mix = std::move(mix), .is_exact = false};
  }
  if (options.allows_relaxation && !affects_rent) {
    if (const std::optional<bool> is_cheaper = is_relaxation_cheaper(problem, rival_cost)) {
      return {.is_cheapest = *is_cheaper, .is_exact = false};
    }
  }
  const std::optional<Mix> mix = solve_mix(problem, options.max_effort);
  return {.mix = mix, .is_determined = mix.has_value()};
}

// Absent if the costs differ by less than the relaxation's error.
std::optional<bool> ScenarioEvaluator::is_relaxation_cheaper(const MixProblem& problem,
                                                             double rival_cost) {
  RelaxedSolution relaxed = problem.solve_relaxation(std::move(warm_start_));
  warm_start_ = std::move(relaxed.warm_start);
  effort_ += relaxed.effort;
  if (!relaxed.cost ||
      std::abs(rival_cost - *relaxed.cost) <= relaxed.relative_error * *relaxed.cost) {
    return std::nullopt;
  }
  return *relaxed.cost < rival_cost;
}

// An optimum stays optimal when the feasible set shrinks around it. The result is still not exact:
// another fleet of equal throughput may have become cheaper.
std::optional<Mix> ScenarioEvaluator::find_cached_mix(const MixProblem& problem) const {
  const auto match = std::ranges::find_if(cached_mixes_, [&](const CachedMix& cached) {
    return problem.is_restriction_of(cached.problem) && problem.is_feasible(cached.mix);
  });
  return match != cached_mixes_.end() ? std::optional(problem.reprice(match->mix)) : std::nullopt;
}

// Absent unless the solver proves optimality within `max_effort`.
std::optional<Mix> ScenarioEvaluator::solve_mix(const MixProblem& problem, double max_effort) {
  if (max_effort <= 0) {
    return std::nullopt;
  }
  const MixSolution solution = problem.find_best_mix(max_effort);
  effort_ += solution.effort;
  if (!solution.mix.is_optimal) {
    return std::nullopt;
  }
  if (cached_mixes_.size() == max_cached_mix_count) {
    cached_mixes_.erase(cached_mixes_.begin() + 1);
  }
  cached_mixes_.push_back({problem, solution.mix});
  return solution.mix;
}

// A rented node's porting cost is divided by the work of the best owned fleet.
bool ScenarioEvaluator::depends_on_mix(std::size_t option_index) const {
  const Quote& quote = study_.quotes.rows[option_index];
  return quote.price_per_hour && quote.porting_cost > 0.0;
}

}  // namespace flopworth::analysis
