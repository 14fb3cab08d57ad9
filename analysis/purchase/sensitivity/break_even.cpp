#include "analysis/purchase/sensitivity/break_even.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace flopworth::analysis {
namespace {

using Kind = StudyParameter::Kind;

constexpr std::size_t max_curve_count = 4;
constexpr std::size_t max_leading_series_count = 4;
constexpr int curve_interval_count = 24;

std::vector<ParameterRange> select_curve_ranges(std::span<const ParameterRange> ranges,
                                                std::span<const FlipPoint> flip_points) {
  std::vector<ParameterRange> selected;
  const auto select_parameter = [&](const StudyParameter& parameter, std::size_t max_count) {
    if (selected.size() < max_count &&
        !std::ranges::contains(selected, parameter, &ParameterRange::parameter)) {
      selected.push_back(*std::ranges::find(ranges, parameter, &ParameterRange::parameter));
    }
  };
  for (const FlipPoint& flip : flip_points) {
    select_parameter(flip.parameter, max_curve_count - 1);  // reserves one curve for ranges[0]
  }
  for (const ParameterRange& range : ranges) {
    select_parameter(range.parameter, max_curve_count);
  }
  return selected;
}

// `offloadable` and `reuse` keep their whole range. Amounts and timings go from half to twice the
// current value, extended beyond `marked_values`. Costs diverge as the utilisation approaches 0.
ParameterRange clip_to_plot_range(ParameterRange range, const std::set<double>& marked_values) {
  constexpr double margin = 1.2;
  const StudyParameter& parameter = range.parameter;
  if (parameter.kind == Kind::offloadable || parameter.kind == Kind::reuse) {
    return range;
  }
  const double low = parameter.kind == Kind::utilisation ? 0.2 : parameter.current_value / 2;
  const double high = std::max(2 * parameter.current_value, *marked_values.rbegin() * margin);
  if (range.low > 0) {
    range.low =
        std::max(range.low, round_parameter_value(std::min(low, *marked_values.begin() / margin)));
  }
  if (high > 0 && parameter.kind != Kind::utilisation) {
    range.high = std::min(range.high, round_parameter_value(high));
  }
  return range;
}

// The values and the series, without costs.
CostCurve plan_curve(const ParameterRange& searched_range, std::span<const FlipPoint> flip_points,
                     const OptionRanking& ranking) {
  const StudyParameter& parameter = searched_range.parameter;
  std::set<double> values{parameter.current_value};
  std::vector<Choice> choices = list_choices_by_cost(ranking);
  choices.resize(std::min(choices.size(), max_leading_series_count));
  for (const FlipPoint& flip : flip_points) {
    if (flip.parameter == parameter) {
      values.insert({flip.last_stable_value, flip.value});
      choices.push_back(flip.new_recommendation);
    }
  }
  choices.push_back(parameter.option_index.value_or(choices.front()));

  const ParameterRange range = clip_to_plot_range(searched_range, values);
  CostCurve curve{.parameter = parameter, .is_logarithmic = parameter.kind == Kind::reuse};
  for (int i = 0; i <= curve_interval_count; ++i) {
    const double fraction = static_cast<double>(i) / curve_interval_count;
    values.insert(round_parameter_value(curve.is_logarithmic
                                            ? range.low * std::pow(range.high / range.low, fraction)
                                            : std::lerp(range.low, range.high, fraction)));
  }
  curve.values.assign_range(values);
  for (const Choice choice : choices) {
    if (!std::ranges::contains(curve.series, choice, &CostCurve::Series::choice)) {
      curve.series.push_back({choice});
    }
  }
  return curve;
}

// Each value gets an equal part of `max_effort`, plus what earlier values left unused. One solve
// may overdraw by four parts, and the following values then get none.
CostCurve evaluate_curve(CostCurve curve, double max_effort, ScenarioEvaluator& evaluator) {
  const double initial_effort = evaluator.get_effort();
  const double effort_per_value = max_effort / static_cast<double>(curve.values.size());
  double allowed_effort = 0;
  for (const double value : curve.values) {
    allowed_effort += effort_per_value;
    const double unused_effort = allowed_effort - (evaluator.get_effort() - initial_effort);
    const std::optional<StudyEvaluation> scenario = evaluator.evaluate_costs(
        curve.parameter, value, unused_effort > 0 ? unused_effort + (4 * effort_per_value) : 0);
    for (CostCurve::Series& series : curve.series) {
      const auto cost = scenario ? get_choice_cost(*scenario, series.choice) : std::nullopt;
      series.costs.push_back(cost ? std::optional(cost->value) : std::nullopt);
    }
  }
  return curve;
}

std::optional<OwnershipBreakEven> find_ownership_break_even(const Study& study,
                                                            std::size_t rented_index,
                                                            ScenarioEvaluator& evaluator) {
  using enum OwnershipBreakEven::Condition;
  const auto is_owning_cheaper = [&](double utilisation) -> std::optional<bool> {
    const std::optional<StudyEvaluation> scenario = evaluator.evaluate_costs(
        {Kind::utilisation, {}, {}, study.site.utilisation}, utilisation, 0);
    if (!scenario || !scenario->best_owned) {
      return std::nullopt;
    }
    return get_cost_value(*scenario, *scenario->best_owned) <
           get_cost_value(*scenario, rented_index);
  };
  double low = min_searched_utilisation;
  double high = 1;
  const std::optional<bool> is_cheaper_at_low = is_owning_cheaper(low);
  const std::optional<bool> is_cheaper_at_high = is_owning_cheaper(high);
  if (!is_cheaper_at_low || !is_cheaper_at_high) {
    return std::nullopt;
  }
  if (*is_cheaper_at_low == *is_cheaper_at_high) {
    return OwnershipBreakEven{*is_cheaper_at_high ? always : never};
  }
  if (*is_cheaper_at_high) {
    bisect_boundary(low, high, is_owning_cheaper);
    return OwnershipBreakEven{above, high};
  }
  bisect_boundary(high, low, is_owning_cheaper);
  return OwnershipBreakEven{below, low};
}

}  // namespace

std::vector<CostCurve> compute_cost_curves(std::span<const ParameterRange> ranges,
                                           std::span<const FlipPoint> flip_points,
                                           const OptionRanking& ranking, double max_effort,
                                           ScenarioEvaluator& evaluator) {
  std::vector<CostCurve> curves;
  for (const ParameterRange& range : select_curve_ranges(ranges, flip_points)) {
    curves.push_back(evaluate_curve(plan_curve(range, flip_points, ranking),
                                    max_effort / max_curve_count, evaluator));
  }
  return curves;
}

std::vector<std::optional<OwnershipBreakEven>> find_ownership_break_evens(
    const Study& study, const OptionRanking& ranking, double max_effort,
    ScenarioEvaluator& evaluator) {
  std::vector<std::optional<OwnershipBreakEven>> break_evens(study.quotes.rows.size());
  const double effort_limit = evaluator.get_effort() + max_effort;
  for (const std::size_t index : ranking.ranking) {
    if (study.quotes.rows[index].price_per_hour && evaluator.get_effort() < effort_limit) {
      break_evens[index] = find_ownership_break_even(study, index, evaluator);
    }
  }
  return break_evens;
}

}  // namespace flopworth::analysis
