// The throughput of a set of identical nodes when jobs span several of them.
//
// For each job size s, n nodes have floor(n / s) slots of s nodes, and a job of size j occupies at
// least floor(j / s) of them. So 31 nodes run one 16-node job at a time, and the other 15 are idle
// unless there are smaller jobs. The bound is exact if each job size divides the next larger one,
// and optimistic otherwise.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "analysis/model/estimate.hpp"
#include "analysis/purchase/input/study.hpp"
#include "analysis/purchase/performance/option_performance.hpp"

namespace flopworth::analysis {

// A relative tolerance, so that a quotient of exactly 3 nodes is not rounded to 2 or to 4.
inline constexpr double rounding_allowance = 1 + 1e-13;

// Selects an estimate's value or one end of its range.
using EstimateField = double Estimate::*;

// share * relative time for each workload: the nodes that it occupies per unit of throughput.
std::vector<Estimate> compute_weighted_times(const Study& study,
                                             const OptionPerformance& performance);

class JobPacking {
 public:
  explicit JobPacking(const Study& study);

  double get_job_size(std::size_t workload_index) const { return job_sizes_[workload_index]; }
  double get_max_job_size() const { return slot_sizes_.empty() ? 1 : slot_sizes_.back(); }

  // The distinct job sizes above 1, in ascending order.
  std::span<const double> get_slot_sizes() const { return slot_sizes_; }

  // The fraction of a job's nodes that fill whole slots of `slot_size`.
  double compute_slot_fraction(std::size_t workload_index, double slot_size) const;

  // In baseline nodes. Zero if a workload's jobs need more than `node_count` nodes.
  double compute_throughput(std::uint64_t node_count, std::span<const Estimate> weighted_times,
                            EstimateField field = &Estimate::value) const;

  // The fewest nodes that reach `throughput`.
  std::uint64_t compute_required_nodes(double throughput,
                                       std::span<const Estimate> weighted_times) const;

 private:
  double compute_slot_demand(double slot_size, std::span<const Estimate> weighted_times,
                             EstimateField field) const;

  std::vector<double> job_sizes_;  // in nodes, for each workload
  std::vector<double> slot_sizes_;
};

}  // namespace flopworth::analysis
