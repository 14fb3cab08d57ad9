// Computes each workload's run time on each option, relative to the baseline.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "analysis/model/estimate.hpp"
#include "analysis/purchase/input/study.hpp"
#include "analysis/purchase/performance/diagnostics.hpp"
#include "analysis/purchase/performance/node_model.hpp"

namespace flopworth::analysis {

struct KernelRate {
  double rate = 0;  // for a GPU, including the transfers
  std::string unit;
  std::string source;
};

struct WorkloadTime {
  std::optional<Estimate> relative_time;  // absent if an input is missing
  std::optional<double> supplied_seconds;
  std::optional<KernelRate> cpu;
  std::optional<KernelRate> gpu;
};

struct OptionPerformance {
  std::optional<Estimate> speedup;
  std::vector<WorkloadTime> workloads;  // in the study's order
  PerformanceDiagnostics diagnostics;
};

// One element per quote. `nodes` has one per quote too, or none if no workload has a proxy. Each
// range comes from the option's own measurements. As the divisor, the baseline is held at its
// medians, since its error there is common to all options.
std::vector<OptionPerformance> compute_performances(const Study& study,
                                                    std::span<const NodeModel> nodes);

// One node's times for a workload's proxy, in seconds. A part whose share is 0 is not looked up.
struct ProxyTimes {
  std::optional<KernelTime> cpu;
  std::optional<KernelTime> gpu;
  double reuse = 0;  // the value for which `gpu` was computed
  std::optional<Estimate> host_code;
};

// Computes workload times. It caches the lookups, so that an update after a change to `seconds`,
// `offloadable` or `reuse` is cheap.
class PerformanceModel {
 public:
  explicit PerformanceModel(std::span<const NodeModel> nodes) : nodes_(nodes) {}

  // Recomputes one workload's time in `performance`, and the speedup.
  void update_workload(const Study& study, std::size_t workload_index, std::size_t option_index,
                       OptionPerformance& performance);

 private:
  const ProxyTimes* find_proxy_times(const WorkloadProxy& proxy, std::size_t workload_index,
                                     std::size_t option_index, PerformanceDiagnostics& diagnostics);
  std::optional<Estimate> find_baseline_seconds(const Study& study, std::size_t workload_index,
                                                PerformanceDiagnostics& diagnostics);
  WorkloadTime compute_workload_time(const Study& study, std::size_t workload_index,
                                     std::size_t option_index, PerformanceDiagnostics& diagnostics);

  std::span<const NodeModel> nodes_;
  // By workload index and option index.
  std::map<std::pair<std::size_t, std::size_t>, ProxyTimes> cached_times_;
};

}  // namespace flopworth::analysis
