#include "analysis/purchase/evaluation/mix_program.hpp"

#include <cmath>
#include <cstddef>
#include <optional>

namespace flopworth::analysis {
namespace {

// The objective weighs throughput this much more than cost, so that cost only breaks ties.
constexpr double throughput_weight = 1e6;

// Every limit is scaled to this value, so that the solver's tolerance is the same fraction of each.
constexpr double scaled_limit = 1e4;

int add_row(LinearProgram& program, double upper_bound) {
  program.row_upper_bounds.push_back(upper_bound);
  return static_cast<int>(program.row_upper_bounds.size()) - 1;
}

}  // namespace

// The rows are one per node type, one per workload, and one per node type and slot size.
LinearProgram build_assignment_program(const JobPacking& packing,
                                       std::span<const NodeType> node_types,
                                       std::span<const double> node_counts, EstimateField field) {
  const std::size_t workload_count = node_types.front().weighted_times.size();
  LinearProgram program{.row_upper_bounds = {node_counts.begin(), node_counts.end()}};
  LinearProgram::Variable throughput{.objective = 1};
  for (std::size_t w = 0; w < workload_count; ++w) {
    throughput.terms.push_back({add_row(program, 0), 1});
  }
  for (std::size_t k = 0; k < node_types.size(); ++k) {
    const std::vector<Estimate>& times = node_types[k].weighted_times;
    for (std::size_t w = 0; w < workload_count; ++w) {
      program.variables.push_back(
          {.terms = {{static_cast<int>(k), times[w].*field}, {throughput.terms[w].row, -1}}});
    }
    for (const double slot_size : packing.get_slot_sizes()) {
      const int row = add_row(program, slot_size * std::floor(node_counts[k] / slot_size));
      for (std::size_t w = 0; w < workload_count; ++w) {
        if (const double fraction = packing.compute_slot_fraction(w, slot_size); fraction > 0) {
          program.variables[(k * workload_count) + w].terms.push_back(
              {row, fraction * times[w].*field});
        }
      }
    }
  }
  program.variables.push_back(throughput);
  return program;
}

LinearProgram build_purchase_program(const MixProblem& problem, bool is_integer) {
  const std::vector<NodeType>& node_types = problem.node_types;
  const Limits& limits = problem.limits;
  LinearProgram program = build_assignment_program(
      problem.packing, node_types, std::vector<double>(node_types.size()), &Estimate::value);
  const NodeType& fastest = problem.find_fastest_type();
  program.variables.back().objective =
      throughput_weight / problem.compute_fleet_throughput(fastest);
  const double cost_weight = 1 / fastest.fleet.get_total_cost();

  auto slot_row = static_cast<int>(node_types.size() + fastest.weighted_times.size());
  const int budget_row = add_row(program, scaled_limit);
  const int power_row = add_row(program, scaled_limit);
  const int rack_row = add_row(program, scaled_limit);
  const auto add_usage = [](LinearProgram::Variable& variable, std::optional<double> limit, int row,
                            double amount) {
    if (limit && amount > 0) {
      variable.terms.push_back({row, scaled_limit * amount / *limit});
    }
  };
  std::vector<LinearProgram::Variable> auxiliaries;
  for (std::size_t k = 0; k < node_types.size(); ++k) {
    const Fleet& fleet = node_types[k].fleet;
    LinearProgram::Variable nodes{.upper_bound = static_cast<double>(fleet.max_node_count),
                                  .objective = -fleet.node_cost.get_total() * cost_weight,
                                  .is_integer = is_integer,
                                  .terms = {{static_cast<int>(k), -1}}};
    add_usage(nodes, limits.budget, budget_row, fleet.node_cost.hardware);
    add_usage(nodes, limits.power_kw, power_row, node_types[k].load_watts / 1000);
    add_usage(nodes, limits.rack_units, rack_row, node_types[k].rack_units);
    // A binary variable that pays the porting cost: n[k] <= max_node_count * is_ported.
    if (fleet.porting_cost > 0) {
      const int row = add_row(program, 0);
      nodes.terms.push_back({row, 1});
      auxiliaries.push_back({.upper_bound = 1,
                             .objective = -fleet.porting_cost * cost_weight,
                             .is_integer = is_integer,
                             .terms = {{row, -nodes.upper_bound}}});
      add_usage(auxiliaries.back(), limits.budget, budget_row, fleet.porting_cost);
    }
    // An integer variable for floor(n[k] / s): s * slot_count <= n[k].
    for (const double slot_size : problem.packing.get_slot_sizes()) {
      const int row = add_row(program, 0);
      nodes.terms.push_back({row, -1});
      auxiliaries.push_back({.upper_bound = std::floor(nodes.upper_bound / slot_size),
                             .is_integer = is_integer,
                             .terms = {{slot_row++, -slot_size}, {row, slot_size}}});
    }
    program.variables.push_back(nodes);
  }
  program.variables.append_range(auxiliaries);
  return program;
}

PurchaseVariables read_purchase_variables(const MixProblem& problem,
                                          const ProgramSolution& solution) {
  const std::size_t type_count = problem.node_types.size();
  const std::size_t index = type_count * problem.node_types.front().weighted_times.size();
  return {solution.values[index], std::span(solution.values).subspan(index + 1, type_count)};
}

}  // namespace flopworth::analysis
