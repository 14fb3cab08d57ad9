#include "analysis/purchase/evaluation/confidence.hpp"

#include <algorithm>
#include <utility>

namespace flopworth::analysis {
namespace {

// A mix and one of its own node types share times, which cannot be at their best for one and at
// their worst for the other. So the other types' times are set to the end of their ranges that
// disfavours the leader, and then each time of the shared type to the end that reduces the lead.
bool can_swap_ranks(MixProblem problem, const Mix& mix, std::size_t option_index,
                    bool is_mix_leading) {
  const EstimateField other_field = is_mix_leading ? &Estimate::high : &Estimate::low;
  const EstimateField shared_field = is_mix_leading ? &Estimate::low : &Estimate::high;
  for (NodeType& node_type : problem.node_types) {
    for (Estimate& time : node_type.weighted_times) {
      time.value = time.*(node_type.option_index == option_index ? shared_field : other_field);
    }
  }
  NodeType& shared = *std::ranges::find(problem.node_types, option_index, &NodeType::option_index);
  const auto compute_lead = [&] {
    const double option_cost =
        shared.fleet.get_total_cost() /
        (problem.compute_fleet_throughput(shared) * compute_busy_hours(problem.site));
    const double mix_cost = problem.rebalance(mix).mix.cost.value;
    return is_mix_leading ? option_cost / mix_cost : mix_cost / option_cost;
  };
  double min_lead = compute_lead();
  for (Estimate& time : shared.weighted_times) {
    time.value = time.*other_field;
    if (const double lead = compute_lead(); lead < min_lead) {
      min_lead = lead;
    } else {
      time.value = time.*shared_field;
    }
  }
  return min_lead <= 1;
}

bool is_close_rival(const StudyEvaluation& evaluation, const MixProblem& problem, Choice best,
                    Choice rival) {
  if (get_choice_cost(evaluation, rival).value_or(Estimate{}).low >
      get_choice_cost(evaluation, best).value_or(Estimate{}).high) {
    return false;
  }
  const Choice option_index = best == mix_choice ? rival : best;
  const bool shares_times =
      (best == mix_choice || rival == mix_choice) && evaluation.mix &&
      std::ranges::contains(evaluation.mix->parts, option_index, &MixPart::option_index);
  return !shares_times ||
         can_swap_ranks(problem, evaluation.mix.value_or(Mix{}), option_index, best == mix_choice);
}

}  // namespace

Mix add_mix_ranges(const MixProblem& problem, Mix mix) {
  mix.throughput.low = problem.rebalance(mix, &Estimate::high).mix.throughput.value;
  mix.throughput.high = problem.rebalance(mix, &Estimate::low).mix.throughput.value;
  return problem.reprice(std::move(mix));
}

std::vector<Choice> find_close_rivals(const Study& study,
                                      std::span<const OptionPerformance> performances,
                                      const StudyEvaluation& evaluation) {
  if (!evaluation.recommendation) {
    return {};
  }
  const Choice best = *evaluation.recommendation;
  const MixProblem problem(study, performances, evaluation.options);
  std::vector<Choice> rivals;
  for (const Choice rival : list_choices_by_cost(evaluation)) {
    const bool may_be_faster =
        rival != mix_choice &&
        performances[rival].diagnostics.is_understated(study.quotes.rows[rival].option);
    if (rival != best && (may_be_faster || is_close_rival(evaluation, problem, best, rival))) {
      rivals.push_back(rival);
    }
  }
  return rivals;
}

}  // namespace flopworth::analysis
