// Each parameter is stepped outwards in both directions until the recommendation differs. That step
// is bisected down to two adjacent rounded values, and both are verified with exact solutions.
#include "analysis/purchase/sensitivity/flip_points.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <queue>
#include <utility>

namespace flopworth::analysis {
namespace {

// Factors on the current value.
constexpr std::array fine_steps{1.02, 1.05, 1.1, 1.15, 1.2, 1.3, 1.4, 1.5,  1.65, 1.8,   2.0,
                                2.3,  2.6,  3.0, 3.5,  4.0, 5.0, 7.0, 10.0, 30.0, 100.0, 1e3};
constexpr std::array coarse_steps{1.15, 1.6, 3.0, 30.0};
constexpr std::size_t max_fine_parameter_count = 40;
constexpr double expected_solves_per_parameter = 20;

// The search of one parameter in one direction.
struct ParameterSweep {
  StudyParameter parameter;
  std::vector<double> pending_values;  // the next one is last
  double stable_value = 0;             // the farthest at which the recommendation held
  std::optional<FlipPoint> flip_point;
};

ParameterSweep plan_sweep(const StudyParameter& parameter, double end,
                          std::span<const double> factors) {
  const double current = parameter.current_value;
  ParameterSweep sweep{.parameter = parameter, .stable_value = current};
  if (end == current) {
    return sweep;
  }
  sweep.pending_values.push_back(end);
  for (const double factor : factors) {
    const double ratio = end > current ? factor : 1 / factor;
    const double value = round_parameter_value(current > 0 ? current * ratio : end / factor);
    if ((value - current) * (end - value) > 0) {
      sweep.pending_values.push_back(value);
    }
  }
  std::ranges::sort(sweep.pending_values, {},
                    [&](double value) { return -std::abs(value - current); });
  return sweep;
}

class FlipSearch {
 public:
  FlipSearch(ScenarioEvaluator& evaluator, Choice recommendation, bool allows_relaxation,
             double max_effort)
      : evaluator_(evaluator),
        recommendation_(recommendation),
        allows_relaxation_(allows_relaxation),
        max_solve_effort_(max_effort / 5),
        effort_limit_(evaluator.get_effort() + max_effort) {}

  // The smallest changes come first, so that the effort goes to the nearest flip points. The two
  // sweeps of the first parameter precede all others.
  void run_sweeps(std::vector<ParameterSweep>& sweeps, bool allows_solver) {
    using QueueEntry = std::pair<double, std::size_t>;  // change factor, sweep index
    std::priority_queue<QueueEntry, std::vector<QueueEntry>, std::greater<>> queue;
    const auto enqueue_sweep = [&](std::size_t index) {
      const ParameterSweep& sweep = sweeps[index];
      if (!sweep.pending_values.empty()) {
        queue.emplace(
            index < 2 ? 0 : compute_change_factor(sweep.parameter, sweep.pending_values.back()),
            index);
      }
    };
    for (std::size_t index = 0; index < sweeps.size(); ++index) {
      enqueue_sweep(index);
    }
    while (!queue.empty() && get_remaining_effort() > 0) {
      const std::size_t index = queue.top().second;
      queue.pop();
      if (advance_sweep(sweeps[index], allows_solver)) {
        enqueue_sweep(index);
      }
    }
  }

 private:
  using OutcomeCache = std::map<double, ScenarioOutcome>;

  double get_remaining_effort() const { return effort_limit_ - evaluator_.get_effort(); }
  double get_solve_effort() const { return std::min(get_remaining_effort(), max_solve_effort_); }

  // False if the next value needs the solver, or more effort than remains.
  bool advance_sweep(ParameterSweep& sweep, bool allows_solver) {
    const double value = sweep.pending_values.back();
    const std::optional<ScenarioOutcome> outcome = evaluator_.find_outcome(
        sweep.parameter, value, {allows_relaxation_, true, allows_solver ? get_solve_effort() : 0});
    if (!outcome) {
      return false;
    }
    if (outcome->recommendation != recommendation_) {
      return allows_solver && locate_flip(sweep, value);
    }
    sweep.stable_value = value;
    sweep.pending_values.pop_back();
    return true;
  }

  // Absent if the effort limit is reached.
  std::optional<bool> is_flipped(const StudyParameter& parameter, double value, bool is_exact,
                                 OutcomeCache& outcomes) {
    if (!outcomes.contains(value) || (is_exact && !outcomes[value].is_exact)) {
      const std::optional<ScenarioOutcome> outcome = evaluator_.find_outcome(
          parameter, value, {allows_relaxation_ && !is_exact, !is_exact, get_solve_effort()});
      if (!outcome) {
        return std::nullopt;
      }
      outcomes[value] = *outcome;
    }
    return outcomes[value].recommendation != recommendation_;
  }

  // Bisects between the sweep's stable value and `flipped_value` with approximate outcomes. If the
  // exact outcome at the stable end contradicts them, bisects again with exact ones.
  bool locate_flip(ParameterSweep& sweep, double flipped_value) {
    const StudyParameter& parameter = sweep.parameter;
    OutcomeCache outcomes{{parameter.current_value, {recommendation_}}};
    for (const bool is_exact : {false, true}) {
      const auto test_value = [&](double value) {
        return is_flipped(parameter, value, is_exact, outcomes);
      };
      if (!bisect_boundary(sweep.stable_value, flipped_value, test_value)) {
        return false;
      }
      const std::optional<bool> has_overshot =
          is_flipped(parameter, sweep.stable_value, true, outcomes);
      if (has_overshot.value_or(false)) {
        flipped_value = std::exchange(sweep.stable_value, parameter.current_value);
        continue;
      }
      if (!has_overshot.has_value() ||
          !is_flipped(parameter, flipped_value, true, outcomes).has_value()) {
        return false;
      }
      record_outcome(sweep, flipped_value, outcomes[flipped_value].recommendation);
      return true;
    }
    return false;
  }

  // A value at which the study has no verdict ends the sweep, but is not a flip point.
  void record_outcome(ParameterSweep& sweep, double value,
                      std::optional<Choice> recommendation) const {
    if (recommendation == recommendation_) {
      sweep.stable_value = value;
      std::erase(sweep.pending_values, value);
      return;
    }
    sweep.pending_values.clear();
    if (recommendation) {
      sweep.flip_point = {sweep.parameter, value, sweep.stable_value, *recommendation};
    }
  }

  ScenarioEvaluator& evaluator_;
  Choice recommendation_;  // of the unchanged study
  bool allows_relaxation_;
  double max_solve_effort_;
  double effort_limit_;
};

}  // namespace

FlipAnalysis find_flip_points(std::span<const ParameterRange> ranges, Choice recommendation,
                              double mix_effort, double max_effort, ScenarioEvaluator& evaluator) {
  const std::span<const double> factors = ranges.size() <= max_fine_parameter_count
                                              ? std::span<const double>(fine_steps)
                                              : coarse_steps;
  std::vector<ParameterSweep> sweeps;
  for (const ParameterRange& range : ranges) {
    sweeps.push_back(plan_sweep(range.parameter, range.low, factors));
    sweeps.push_back(plan_sweep(range.parameter, range.high, factors));
  }
  const bool allows_relaxation =
      mix_effort * expected_solves_per_parameter * static_cast<double>(ranges.size()) > max_effort;
  FlipSearch search(evaluator, recommendation, allows_relaxation, max_effort);
  search.run_sweeps(sweeps, false);  // so that a few hard solves cannot starve the cheap steps
  search.run_sweeps(sweeps, true);

  FlipAnalysis analysis;
  for (std::size_t index = 0; index < sweeps.size(); index += 2) {
    const ParameterSweep& down = sweeps[index];
    const ParameterSweep& up = sweeps[index + 1];
    analysis.stable_ranges.push_back({down.parameter, down.stable_value, up.stable_value,
                                      down.flip_point || up.flip_point,
                                      !down.pending_values.empty() || !up.pending_values.empty()});
  }
  for (const ParameterSweep& sweep : sweeps) {
    if (sweep.flip_point) {
      analysis.flip_points.push_back(*sweep.flip_point);
    }
  }
  std::ranges::stable_sort(analysis.flip_points, {}, [](const FlipPoint& flip) {
    return compute_change_factor(flip.parameter, flip.value);
  });
  return analysis;
}

}  // namespace flopworth::analysis
