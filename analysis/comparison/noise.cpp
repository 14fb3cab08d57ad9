// Estimates the run-to-run noise for `compare`. A row's interval covers only the seconds in which
// it was measured, so the noise is estimated from the speed ratios of all of a host's rows, within
// fixed bounds.
#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "analysis/comparison/run_comparison.hpp"
#include "results/statistics.hpp"

namespace flopworth::analysis {
namespace {

// The minimum of each limit, whatever the estimated noise.
constexpr ComparisonLimits steady_floor{.pass = 0.1, .regression = 0.1};
// Latencies, messages and in-cache results depend on the placement of threads and pages.
constexpr ComparisonLimits latency_floor{.pass = 0.25, .regression = 0.4};
// A hypervisor can put two virtual CPUs on one core, which halves a rate for minutes. Latencies and
// in-cache results vary even more.
constexpr ComparisonLimits virtual_cpu_floor{.pass = 0.25, .regression = 2.0 / 3};
constexpr ComparisonLimits virtual_latency_floor{.pass = 0.25, .regression = 0.85};

// The maximum to which the estimated noise can raise a limit.
constexpr ComparisonLimits noise_ceiling{.pass = 0.3, .regression = 2.0 / 3};

ComparisonLimits get_limit_floor(const results::MeasurementResult& row, bool is_virtual_cpu) {
  if (results::is_time(row) || results::is_distributed(row) || row.in_cache) {
    return is_virtual_cpu ? virtual_latency_floor : latency_floor;
  }
  return is_virtual_cpu ? virtual_cpu_floor : steady_floor;
}

// The standard deviation of the log ratios, as the minimum of two estimates. The median gain is
// unaffected by real losses, since noise is symmetric. The median absolute deviation is unaffected
// by real gains, unless about half of the rows gained.
double estimate_deviation(const std::vector<RowComparison*>& rows) {
  std::vector log_ratios(std::from_range,
                         rows | std::views::transform([](const RowComparison* change) {
                           return std::log(change->ratio.value_or(1));
                         }));
  const std::vector gains(std::from_range, log_ratios | std::views::filter([](double log_ratio) {
                                             return log_ratio >= 0;
                                           }));
  const double centre = results::compute_median(log_ratios);
  std::ranges::for_each(log_ratios,
                        [&](double& log_ratio) { log_ratio = std::abs(log_ratio - centre); });
  return gains.empty()
             ? 0
             : std::min(results::compute_median(gains), results::compute_median(log_ratios)) /
                   0.6745;
}

}  // namespace

void estimate_noise(std::vector<RowComparison>& rows, const results::Results& after) {
  std::map<std::string_view, bool> is_virtual;
  for (const HostInfo& host : after.hosts) {
    is_virtual[host.name] = host.is_virtual;
  }
  std::map<std::pair<std::string_view, std::string_view>, bool> is_cpu;
  for (const DeviceInfo& device : after.devices) {
    is_cpu[{device.host, device.id}] = device.kind == DeviceKind::cpu;
  }
  // One pool for a host's CPUs and one for its GPUs.
  std::map<std::pair<std::string_view, bool>, std::vector<RowComparison*>> pools;
  for (RowComparison& change : rows) {
    if (const results::MeasurementResult& row = change.get_row(); change.ratio) {
      pools[{row.host, is_cpu[{row.host, row.device}]}].push_back(&change);
    }
  }
  for (const auto& [pool, changes] : pools) {
    const double noise = 1 - std::exp(-4 * estimate_deviation(changes));
    for (RowComparison* change : changes) {
      const ComparisonLimits floor =
          get_limit_floor(change->get_row(), pool.second && is_virtual[pool.first]);
      change->limits = {std::max(floor.pass, std::min(noise, noise_ceiling.pass)),
                        std::max(floor.regression, std::min(noise, noise_ceiling.regression))};
    }
  }
}

}  // namespace flopworth::analysis
