// Evaluates a study with one parameter changed, calling the solver as little as possible.
#pragma once

#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "analysis/purchase/evaluation/evaluation.hpp"
#include "analysis/purchase/sensitivity/parameters.hpp"

namespace flopworth::analysis {

struct ScenarioOutcome {
  std::optional<Choice> recommendation;  // absent if the changed study has no verdict
  bool is_exact = true;                  // whether make_decision is certain to give the same
};

// The methods that may decide whether the mix is the cheapest, if its lower bound does not.
struct SolverOptions {
  bool allows_relaxation = false;  // fractional node counts, if rounding them cannot matter
  bool allows_cache = false;       // an earlier mix, if no other can have overtaken it
  double max_effort = 0;           // for an exact solution
};

class ScenarioEvaluator {
 public:
  // `evaluation` is that of the unchanged study. `study` and `nodes` must outlive this object.
  ScenarioEvaluator(const Study& study, std::span<const NodeModel> nodes,
                    std::span<const OptionPerformance> performances,
                    const StudyEvaluation& evaluation);

  // Absent if `options` do not suffice to determine the recommendation.
  std::optional<ScenarioOutcome> find_outcome(const StudyParameter& parameter, double value,
                                              const SolverOptions& options);

  // Absent if the changed study is invalid. If the mix needs more than `max_effort`, it and every
  // cost that depends on it are omitted.
  std::optional<StudyEvaluation> evaluate_costs(const StudyParameter& parameter, double value,
                                                double max_effort);

  // The total of all calls, in the units of solve_program.
  double get_effort() const { return effort_; }

 private:
  struct CachedMix {
    MixProblem problem;
    Mix mix;
  };

  struct MixSearchResult {
    std::optional<Mix> mix;    // absent if the recommendation is known without it
    bool is_cheapest = false;  // according to the relaxation, which yields no mix
    bool is_exact = true;
    bool is_determined = true;
  };

  std::optional<StudyEvaluation> evaluate(const StudyParameter& parameter, double value,
                                          const MixSearch& search_mix);
  void apply_parameter(const StudyParameter& parameter, double value);
  MixSearchResult search_cheapest(const MixProblem& problem, const StudyEvaluation& without_mix,
                                  const SolverOptions& options);
  std::optional<bool> is_relaxation_cheaper(const MixProblem& problem, double rival_cost);
  std::optional<Mix> find_cached_mix(const MixProblem& problem) const;
  std::optional<Mix> solve_mix(const MixProblem& problem, double max_effort);
  bool depends_on_mix(std::size_t option_index) const;

  const Study& original_;
  // Copying these for each scenario would cost more than evaluating it, so they change in place.
  Study study_;
  std::vector<OptionPerformance> performances_;
  std::optional<StudyParameter> changed_parameter_;
  PerformanceModel performance_model_;
  std::deque<CachedMix> cached_mixes_;  // the unchanged study's comes first and is never evicted
  WarmStart warm_start_;
  double effort_ = 0;
};

}  // namespace flopworth::analysis
