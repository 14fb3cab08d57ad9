#include "analysis/purchase/evaluation/mix.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <ranges>
#include <utility>

#include "analysis/purchase/evaluation/mix_program.hpp"

namespace flopworth::analysis {
namespace {

// Throughputs that differ by less than this fraction are equal.
constexpr double throughput_tolerance = 1e-6;

struct WorkloadAssignment {
  std::vector<MixPart> parts;
  double throughput = 0;
};

// Every node type that can run the largest job runs all workloads in their shares.
WorkloadAssignment assign_evenly(const JobPacking& packing, std::span<const NodeType> node_types,
                                 std::vector<MixPart> parts, EstimateField field) {
  std::vector<double> throughputs;
  for (const auto& [node_type, part] : std::views::zip(node_types, parts)) {
    throughputs.push_back(
        packing.compute_throughput(part.node_count, node_type.weighted_times, field));
  }
  const double total = std::ranges::fold_left(throughputs, 0.0, std::plus());
  for (std::size_t k = 0; k < parts.size(); ++k) {
    parts[k].workload_fractions.assign(node_types[k].weighted_times.size(), throughputs[k] / total);
  }
  return {std::move(parts), total};
}

// Reads a solved assignment program. The throughput is recomputed from the fractions, so that it
// does not depend on the solver's tolerances.
WorkloadAssignment extract_assignment(const ProgramSolution& solution, const JobPacking& packing,
                                      std::span<const NodeType> node_types,
                                      std::vector<MixPart> parts, EstimateField field) {
  const std::size_t workload_count = node_types.front().weighted_times.size();
  const auto get_rate = [&](std::size_t k, std::size_t w) {
    return static_cast<double>(parts[k].node_count) < packing.get_job_size(w)
               ? 0
               : std::max(solution.values[(k * workload_count) + w], 0.0);
  };
  std::vector<double> total_rates(workload_count);
  for (std::size_t k = 0; k < parts.size(); ++k) {
    for (std::size_t w = 0; w < workload_count; ++w) {
      total_rates[w] += get_rate(k, w);
    }
  }
  if (std::ranges::min(total_rates) <= 0) {
    return {};
  }
  double throughput = std::numeric_limits<double>::infinity();
  for (std::size_t k = 0; k < parts.size(); ++k) {
    std::vector<Estimate> assigned_times = node_types[k].weighted_times;
    parts[k].workload_fractions.resize(workload_count);
    for (std::size_t w = 0; w < workload_count; ++w) {
      parts[k].workload_fractions[w] = get_rate(k, w) / total_rates[w];
      assigned_times[w].*field *= parts[k].workload_fractions[w];
    }
    throughput = std::min(throughput,
                          packing.compute_throughput(parts[k].node_count, assigned_times, field));
  }
  return {std::move(parts), throughput};
}

}  // namespace

MixProblem::MixProblem(const Study& study, std::span<const OptionPerformance> performances,
                       std::span<const OptionCost> options)
    : packing(study), site(study.site), limits(study.limits) {
  for (std::size_t index = 0; index < options.size(); ++index) {
    const std::optional<Fleet>& fleet = options[index].fleet;
    const Quote& quote = study.quotes.rows[index];
    if (!performances[index].speedup || !fleet || fleet->node_count == 0 || quote.upgraded_index) {
      continue;
    }
    if (fleet->limited_by.empty()) {
      node_types.clear();
      return;
    }
    node_types.push_back({index, *fleet, quote.load_watts.value_or(0), quote.rack_units.value_or(0),
                          compute_weighted_times(study, performances[index])});
  }
  if (std::ranges::none_of(node_types, [&](const NodeType& node_type) {
        return compute_fleet_throughput(node_type) > 0;
      })) {
    node_types.clear();
  }
}

MixSolution MixProblem::find_best_mix(double max_effort) const {
  const NodeType& fastest = find_fastest_type();
  Mix single_type = rebalance({.parts = {{fastest.option_index, fastest.fleet.node_count}}}).mix;
  if (node_types.size() == 1) {
    return {single_type};
  }
  single_type.is_optimal = false;
  const ProgramSolution solution = solve_program(build_purchase_program(*this, true), max_effort);
  if (solution.values.empty()) {
    return {single_type, solution.effort};
  }
  const PurchaseVariables variables = read_purchase_variables(*this, solution);
  Mix purchase;
  for (const auto& [node_type, node_count] : std::views::zip(node_types, variables.node_counts)) {
    if (node_count > 0.5) {
      purchase.parts.push_back(
          {node_type.option_index, static_cast<std::uint64_t>(std::llround(node_count))});
    }
  }
  // Coefficients of very different magnitudes can make the solver's answer wrong, so it is checked.
  if (purchase.parts.empty() || !is_feasible(purchase)) {
    return {single_type, solution.effort};
  }
  auto [mix, rebalance_effort] = rebalance(std::move(purchase));
  mix.is_optimal = solution.is_optimal && std::abs(mix.throughput.value - variables.throughput) <=
                                              throughput_tolerance * variables.throughput;
  const bool is_best =
      mix.throughput.value >= single_type.throughput.value * (1 - throughput_tolerance);
  return {is_best ? mix : single_type, solution.effort + rebalance_effort};
}

RelaxedSolution MixProblem::solve_relaxation(WarmStart warm_start) const {
  LinearProgram program = build_purchase_program(*this, false);
  program.warm_start = std::move(warm_start);
  const ProgramSolution solution = solve_program(program, max_mix_effort);
  RelaxedSolution relaxed{.effort = solution.effort, .warm_start = solution.warm_start};
  if (!solution.is_optimal) {
    return relaxed;
  }
  const PurchaseVariables variables = read_purchase_variables(*this, solution);
  double total_cost = 0;
  double max_rounding_cost = 0;  // of the smallest useful purchase: one job's nodes and the porting
  for (const auto& [node_type, node_count] : std::views::zip(node_types, variables.node_counts)) {
    const double node_cost = node_type.fleet.node_cost.get_total();
    if (node_count > throughput_tolerance) {
      total_cost += (node_count * node_cost) + node_type.fleet.porting_cost;
      max_rounding_cost = std::max(max_rounding_cost, (packing.get_max_job_size() * node_cost) +
                                                          node_type.fleet.porting_cost);
    }
  }
  relaxed.cost = total_cost / (variables.throughput * compute_busy_hours(site));
  relaxed.relative_error = max_rounding_cost / total_cost;
  return relaxed;
}

double MixProblem::compute_cost_lower_bound() const {
  std::vector<double> min_costs(node_types.front().weighted_times.size(),
                                std::numeric_limits<double>::infinity());
  for (const NodeType& node_type : node_types) {
    const Fleet& fleet = node_type.fleet;
    const double cost_per_node = fleet.node_cost.get_total() +
                                 (fleet.porting_cost / static_cast<double>(fleet.max_node_count));
    for (std::size_t w = 0; w < min_costs.size(); ++w) {
      min_costs[w] = std::min(min_costs[w], cost_per_node * node_type.weighted_times[w].value);
    }
  }
  return std::ranges::fold_left(min_costs, 0.0, std::plus()) / compute_busy_hours(site);
}

double MixProblem::compute_fleet_throughput(const NodeType& node_type) const {
  return packing.compute_throughput(node_type.fleet.node_count, node_type.weighted_times);
}

const NodeType& MixProblem::find_fastest_type() const {
  return *std::ranges::max_element(node_types, {}, [&](const NodeType& node_type) {
    return compute_fleet_throughput(node_type);
  });
}

Mix MixProblem::reprice(Mix mix) const {
  mix.total_node_cost = {};
  mix.porting_cost = 0;
  double load_watts = 0;
  double rack_units = 0;
  for (const MixPart& part : mix.parts) {
    const NodeType& node_type = *find_node_type(part.option_index);
    const auto node_count = static_cast<double>(part.node_count);
    mix.total_node_cost.hardware += node_count * node_type.fleet.node_cost.hardware;
    mix.total_node_cost.support += node_count * node_type.fleet.node_cost.support;
    mix.total_node_cost.electricity += node_count * node_type.fleet.node_cost.electricity;
    mix.porting_cost += node_type.fleet.porting_cost;
    load_watts += node_count * node_type.load_watts;
    rack_units += node_count * node_type.rack_units;
  }
  const auto keep_if_limited = [](const std::optional<double>& limit, double used) {
    return limit ? std::optional(used) : std::nullopt;
  };
  mix.limits_used = {
      .budget = keep_if_limited(limits.budget, mix.total_node_cost.hardware + mix.porting_cost),
      .power_kw = keep_if_limited(limits.power_kw, load_watts / 1000),
      .rack_units = keep_if_limited(limits.rack_units, rack_units)};
  mix.cost = (mix.total_node_cost.get_total() + mix.porting_cost) /
             (compute_busy_hours(site) * mix.throughput);
  return mix;
}

MixSolution MixProblem::rebalance(Mix mix, EstimateField field) const {
  std::vector<NodeType> selected_types;
  std::vector<double> node_counts;
  Basis basis = Basis::measured;
  for (const MixPart& part : mix.parts) {
    selected_types.push_back(*find_node_type(part.option_index));
    node_counts.push_back(static_cast<double>(part.node_count));
    for (const Estimate& time : selected_types.back().weighted_times) {
      basis = std::max(basis, time.basis);
    }
  }
  WorkloadAssignment best = assign_evenly(packing, selected_types, mix.parts, field);
  ProgramSolution solution;
  if (selected_types.size() > 1) {
    solution = solve_program(build_assignment_program(packing, selected_types, node_counts, field),
                             max_mix_effort);
  }
  if (solution.is_optimal) {
    best = std::ranges::max(best,
                            extract_assignment(solution, packing, selected_types, mix.parts, field),
                            {}, &WorkloadAssignment::throughput);
  }
  mix.parts = std::move(best.parts);
  mix.throughput = make_exact_estimate(best.throughput, basis);
  return {reprice(std::move(mix)), solution.effort};
}

bool MixProblem::is_feasible(const Mix& mix) const {
  for (const MixPart& part : mix.parts) {
    const NodeType* node_type = find_node_type(part.option_index);
    if (node_type == nullptr || part.node_count > node_type->fleet.max_node_count) {
      return false;
    }
  }
  const Limits used = reprice(mix).limits_used;
  return std::ranges::all_of(
      std::array{&Limits::budget, &Limits::power_kw, &Limits::rack_units}, [&](auto limit) {
        return (used.*limit).value_or(0) <= (limits.*limit).value_or(0) * rounding_allowance;
      });
}

bool MixProblem::is_restriction_of(const MixProblem& other) const {
  return std::ranges::all_of(node_types, [&](const NodeType& node_type) {
    const NodeType* match = other.find_node_type(node_type.option_index);
    return match != nullptr &&
           std::ranges::equal(node_type.weighted_times, match->weighted_times, {}, &Estimate::value,
                              &Estimate::value) &&
           (!limits.budget ||
            (node_type.fleet.node_cost.hardware >= match->fleet.node_cost.hardware &&
             node_type.fleet.porting_cost >= match->fleet.porting_cost));
  });
}

const NodeType* MixProblem::find_node_type(std::size_t option_index) const {
  const auto match = std::ranges::find(node_types, option_index, &NodeType::option_index);
  return match != node_types.end() ? &*match : nullptr;
}

}  // namespace flopworth::analysis
