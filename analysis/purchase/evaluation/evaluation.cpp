#include "analysis/purchase/evaluation/evaluation.hpp"

#include <algorithm>
#include <format>
#include <ranges>
#include <utility>

#include "common/formatting.hpp"
#include "common/input/input_error.hpp"

namespace flopworth::analysis {
namespace {

// A rented node and an upgrade get their cost later, since it depends on other options.
OptionCost cost_fleet(const Study& study, const JobPacking& packing, const Quote& quote,
                      const OptionPerformance& performance) {
  if (!quote.price) {
    return quote.price_per_hour ? OptionCost{}
                                : OptionCost{OptionStatus::reference_only, "it has no price"};
  }
  Fleet fleet = size_fleet(quote, study.site, study.limits);
  const auto max_job_size = static_cast<std::uint64_t>(packing.get_max_job_size());
  if (fleet.limited_by.empty()) {
    fleet.node_count = fleet.max_node_count = max_job_size;
  } else if (fleet.node_count < max_job_size) {
    return {OptionStatus::infeasible,
            fleet.node_count == 0
                ? "no node fits within the limit " + fleet.limited_by
                : std::format("{} allows {}, but one job needs {}", fleet.limited_by,
                              format_count(fleet.node_count, "node"), max_job_size),
            fleet};
  } else if (max_job_size > 1 && performance.speedup) {
    fleet = trim_fleet(std::move(fleet), packing, compute_weighted_times(study, performance));
  }
  std::optional<Estimate> cost;
  if (performance.speedup && !quote.upgraded_index) {
    cost = compute_cost_per_baseline_hour(fleet, *performance.speedup, study.site);
  }
  return {.fleet = std::move(fleet), .cost = cost};
}

// Whether a feasible fleet of whole nodes has no cost, so that the best owned fleet is unknown.
bool has_uncosted_fleet(const Study& study, std::span<const OptionCost> options) {
  return std::ranges::any_of(std::views::zip(study.quotes.rows, options), [](const auto& entry) {
    const auto& [quote, option] = entry;
    return option.status == OptionStatus::ranked && option.fleet && !option.cost &&
           !quote.upgraded_index;
  });
}

// A mix of one node type is the same fleet as that option.
bool is_mix_cheaper(const StudyEvaluation& evaluation, Choice choice) {
  return evaluation.mix && evaluation.mix->parts.size() > 1 &&
         evaluation.mix->cost.value < get_cost_value(evaluation, choice) * (1 - mix_margin);
}

std::optional<Choice> find_best_owned(const Study& study, const StudyEvaluation& evaluation) {
  std::optional<Choice> best;
  for (std::size_t index = 0; index < evaluation.options.size(); ++index) {
    const OptionCost& option = evaluation.options[index];
    if (option.cost && option.fleet && !study.quotes.rows[index].upgraded_index &&
        (!best || option.cost->value < get_cost_value(evaluation, *best))) {
      best = index;
    }
  }
  return best && is_mix_cheaper(evaluation, *best) ? mix_choice : best;
}

std::optional<Estimate> compute_owned_hours(const Study& study,
                                            std::span<const OptionPerformance> performances,
                                            const StudyEvaluation& evaluation) {
  if (!evaluation.best_owned) {
    return std::nullopt;
  }
  if (*evaluation.best_owned == mix_choice && evaluation.mix) {
    return compute_busy_hours(study.site) * evaluation.mix->throughput;
  }
  const std::optional<Fleet>& fleet = evaluation.options[*evaluation.best_owned].fleet;
  const std::optional<Estimate>& speedup = performances[*evaluation.best_owned].speedup;
  if (!fleet || !speedup || fleet->limited_by.empty()) {
    return std::nullopt;
  }
  return compute_baseline_hours(*fleet, *speedup, study.site);
}

std::optional<Estimate> compute_rental_cost(const Study& study, const Quote& quote,
                                            const std::optional<Estimate>& speedup,
                                            const StudyEvaluation& evaluation) {
  const double porting_cost = quote.porting_cost.value_or(0);
  if (!speedup || (porting_cost > 0 && has_uncosted_fleet(study, evaluation.options))) {
    return std::nullopt;
  }
  const Estimate rent = quote.price_per_hour.value_or(0) / *speedup;
  if (porting_cost == 0) {
    return rent;
  }
  if (!evaluation.owned_hours) {
    throw_input_error(quote.location,
                      "a rented node's porting_cost is divided by the work of the best owned "
                      "fleet. Add a purchase option, and give it max_nodes or the study a limit");
  }
  return rent + (porting_cost / drop_range(*evaluation.owned_hours));
}

std::optional<double> compute_baseline_cost(const OptionCost& baseline, const Site& site) {
  if (baseline.cost) {
    return baseline.cost->value;
  }
  return baseline.fleet
             ? std::optional(baseline.fleet->node_cost.get_total() / compute_busy_hours(site))
             : std::nullopt;
}

OptionCost cost_upgrade(const Study& study, std::span<const OptionPerformance> performances,
                        const StudyEvaluation& evaluation, std::size_t option_index) {
  const Quote& quote = study.quotes.rows[option_index];
  const std::size_t host_index = quote.upgraded_index.value_or(option_index);
  const std::optional<Estimate>& speedup = performances[option_index].speedup;
  const std::optional<Estimate>& host_speedup = performances[host_index].speedup;
  OptionCost upgrade = evaluation.options[option_index];
  if (upgrade.status != OptionStatus::ranked || !upgrade.fleet || !speedup || !host_speedup) {
    return upgrade;
  }
  const Estimate added_speedup = *speedup - *host_speedup;
  if (added_speedup.value <= 1e-12 * host_speedup->value) {
    return {OptionStatus::infeasible,
            "it does not make " + study.quotes.rows[host_index].option + " faster", upgrade.fleet};
  }
  upgrade.cost = compute_cost_per_baseline_hour(*upgrade.fleet, added_speedup, study.site);
  if (evaluation.baseline_cost) {
    upgrade.payback_years = compute_payback_years(quote, *upgrade.fleet, added_speedup.value,
                                                  *evaluation.baseline_cost, study.site);
  }
  return upgrade;
}

// A rented node's cost depends on the owned fleets, and an upgrade's payback on the baseline's
// cost, which may be a rent. That fixes the order of the steps.
StudyEvaluation rank_options(const Study& study, std::span<const OptionPerformance> performances,
                             std::vector<OptionCost> fleet_costs, std::optional<Mix> mix) {
  const std::vector<Quote>& quotes = study.quotes.rows;
  StudyEvaluation evaluation{{.mix = std::move(mix)}, std::move(fleet_costs)};
  std::vector<OptionCost>& options = evaluation.options;
  std::vector<std::size_t>& ranking = evaluation.ranking;
  evaluation.best_owned = find_best_owned(study, evaluation);
  evaluation.owned_hours = compute_owned_hours(study, performances, evaluation);
  for (std::size_t index = 0; index < options.size(); ++index) {
    if (quotes[index].price_per_hour) {
      options[index].cost =
          compute_rental_cost(study, quotes[index], performances[index].speedup, evaluation);
    }
  }
  evaluation.baseline_cost = compute_baseline_cost(options[study.baseline_index], study.site);
  ranking.reserve(options.size());
  for (std::size_t index = 0; index < options.size(); ++index) {
    if (quotes[index].upgraded_index) {
      options[index] = cost_upgrade(study, performances, evaluation, index);
    }
    if (options[index].cost) {
      ranking.push_back(index);
    } else if (options[index].status == OptionStatus::ranked) {
      options[index].status = OptionStatus::insufficient_data;
      options[index].reason = "a timing or a measurement is missing";
    }
  }
  std::ranges::sort(ranking, {}, [&](std::size_t index) {
    return std::pair(get_cost_value(evaluation, index), index);
  });
  if (evaluation.mix && evaluation.mix->parts.size() > 1) {
    evaluation.mix_rank = std::ranges::count_if(
        ranking, [&](std::size_t index) { return !is_mix_cheaper(evaluation, index); });
  }
  if (!ranking.empty() &&
      !std::ranges::contains(options, OptionStatus::insufficient_data, &OptionCost::status)) {
    evaluation.best_single = ranking.front();
    evaluation.recommendation = evaluation.mix_rank == 0U ? mix_choice : ranking.front();
  }
  return evaluation;
}

}  // namespace

StudyEvaluation evaluate_study(const Study& study, std::span<const OptionPerformance> performances,
                               const MixSearch& search_mix) {
  const JobPacking packing(study);
  std::vector<OptionCost> fleet_costs;
  fleet_costs.reserve(performances.size());
  for (const auto& [quote, performance] : std::views::zip(study.quotes.rows, performances)) {
    fleet_costs.push_back(cost_fleet(study, packing, quote, performance));
  }
  StudyEvaluation without_mix = rank_options(study, performances, fleet_costs, std::nullopt);
  const MixProblem problem(study, performances, fleet_costs);
  std::optional<Mix> mix = problem.node_types.empty() || has_uncosted_fleet(study, fleet_costs)
                               ? std::nullopt
                               : search_mix(problem, without_mix);
  if (!mix) {
    return without_mix;
  }
  return rank_options(study, performances, std::move(fleet_costs), std::move(mix));
}

double get_cost_value(const StudyEvaluation& evaluation, Choice choice) {
  return get_choice_cost(evaluation, choice).value_or(Estimate{}).value;
}

std::vector<Choice> list_choices_by_cost(const OptionRanking& ranking) {
  std::vector<Choice> choices = ranking.ranking;
  if (ranking.mix_rank) {
    choices.insert(choices.begin() + static_cast<std::ptrdiff_t>(*ranking.mix_rank), mix_choice);
  }
  return choices;
}

}  // namespace flopworth::analysis
