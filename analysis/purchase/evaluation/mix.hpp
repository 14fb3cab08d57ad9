// Finds the fleet of any node types that has the highest throughput within the limits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "analysis/purchase/evaluation/cost.hpp"
#include "analysis/purchase/evaluation/job_packing.hpp"
#include "analysis/purchase/solver/solver.hpp"

namespace flopworth::analysis {

// The solver's limit for one mix: a few seconds, which only degenerate studies reach.
inline constexpr double max_mix_effort = 5e6;

struct MixPart {
  std::size_t option_index = 0;
  std::uint64_t node_count = 0;
  std::vector<double> workload_fractions;  // how much of each workload runs on these nodes
};

struct Mix {
  std::vector<MixPart> parts;  // one or more, in the order of the quotes
  Estimate throughput;         // in baseline nodes
  Estimate cost;               // per baseline hour
  NodeCost total_node_cost;
  double porting_cost = 0;
  Limits limits_used;      // has a value for each limit that the study sets
  bool is_optimal = true;  // false if the solver stopped before it proved that
};

struct NodeType {
  std::size_t option_index = 0;
  Fleet fleet;  // of this type alone. Its `max_node_count` also bounds a mix
  double load_watts = 0;
  double rack_units = 0;
  std::vector<Estimate> weighted_times;  // see compute_weighted_times
};

struct MixSolution {
  Mix mix;
  double effort = 0;
};

// The optimum with fractional node counts.
struct RelaxedSolution {
  std::optional<double> cost;  // per baseline hour; absent if the solver failed
  double relative_error = 0;   // how far rounding the node counts may move `cost`
  double effort = 0;
  WarmStart warm_start;
};

class MixProblem {
 public:
  // The node types are the feasible purchases of whole nodes that have a speedup. If one of them is
  // unlimited, the throughput is unbounded and `node_types` is empty.
  MixProblem(const Study& study, std::span<const OptionPerformance> performances,
             std::span<const OptionCost> options);

  // Of fleets whose throughputs differ by less than 1e-6, the cheapest. Its estimates have no
  // range.
  MixSolution find_best_mix(double max_effort) const;

  // Much faster than find_best_mix, and approximates its cost.
  RelaxedSolution solve_relaxation(WarmStart warm_start) const;

  // The cost per baseline hour with each workload on the node type that is cheapest for it.
  double compute_cost_lower_bound() const;

  // The throughput of `node_type.fleet`, or 0 if the largest job does not fit in it.
  double compute_fleet_throughput(const NodeType& node_type) const;

  // The node type whose own fleet has the highest throughput.
  const NodeType& find_fastest_type() const;

  // `mix` at this problem's prices, with its throughput unchanged.
  Mix reprice(Mix mix) const;

  // The nodes of `mix` with the workloads assigned anew, using `field` of each weighted time.
  MixSolution rebalance(Mix mix, EstimateField field = &Estimate::value) const;

  bool is_feasible(const Mix& mix) const;

  // Whether the times equal those of `other`, and every feasible fleet is feasible there too.
  bool is_restriction_of(const MixProblem& other) const;

  std::vector<NodeType> node_types;
  JobPacking packing;
  Site site;
  Limits limits;

 private:
  const NodeType* find_node_type(std::size_t option_index) const;
};

}  // namespace flopworth::analysis
