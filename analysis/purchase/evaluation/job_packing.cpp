#include "analysis/purchase/evaluation/job_packing.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

namespace flopworth::analysis {

std::vector<Estimate> compute_weighted_times(const Study& study,
                                             const OptionPerformance& performance) {
  const auto weigh_time = [](const Workload& workload, const WorkloadTime& time) {
    return workload.share * time.relative_time.value_or(Estimate{});
  };
  return {std::from_range,
          std::views::zip_transform(weigh_time, study.workloads, performance.workloads)};
}

JobPacking::JobPacking(const Study& study)
    : job_sizes_(std::from_range, study.workloads | std::views::transform(get_job_node_count)) {
  for (const double job_size : job_sizes_) {
    if (job_size > 1 && !std::ranges::contains(slot_sizes_, job_size)) {
      slot_sizes_.push_back(job_size);
    }
  }
  std::ranges::sort(slot_sizes_);
}

double JobPacking::compute_slot_fraction(std::size_t workload_index, double slot_size) const {
  const double job_size = job_sizes_[workload_index];
  return slot_size * std::floor(job_size / slot_size) / job_size;
}

// The nodes in slots of `slot_size` that one unit of throughput occupies.
double JobPacking::compute_slot_demand(double slot_size, std::span<const Estimate> weighted_times,
                                       EstimateField field) const {
  double demand = 0;
  for (std::size_t w = 0; w < weighted_times.size(); ++w) {
    demand += (slot_size == 1 ? 1 : compute_slot_fraction(w, slot_size)) * weighted_times[w].*field;
  }
  return demand;
}

double JobPacking::compute_throughput(std::uint64_t node_count,
                                      std::span<const Estimate> weighted_times,
                                      EstimateField field) const {
  const auto compute_bound = [&](double slot_size) {
    const double demand = compute_slot_demand(slot_size, weighted_times, field);
    const double supply = slot_size * std::floor(static_cast<double>(node_count) / slot_size);
    return demand > 0 ? supply / demand : std::numeric_limits<double>::infinity();
  };
  return std::ranges::fold_left(slot_sizes_ | std::views::transform(compute_bound),
                                compute_bound(1), std::ranges::min);
}

std::uint64_t JobPacking::compute_required_nodes(double throughput,
                                                 std::span<const Estimate> weighted_times) const {
  const auto compute_bound = [&](double slot_size) {
    const double demand = compute_slot_demand(slot_size, weighted_times, &Estimate::value);
    return slot_size * std::ceil(throughput * demand / slot_size / rounding_allowance);
  };
  return static_cast<std::uint64_t>(std::ranges::fold_left(
      slot_sizes_ | std::views::transform(compute_bound), compute_bound(1), std::ranges::max));
}

}  // namespace flopworth::analysis
