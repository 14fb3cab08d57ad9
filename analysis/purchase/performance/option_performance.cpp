#include "analysis/purchase/performance/option_performance.hpp"

#include <algorithm>
#include <format>

namespace flopworth::analysis {
namespace {

constexpr double default_timing_uncertainty = 0.05;

// Amdahl's law, with each time divided by the same time on the baseline's CPUs:
// (1 - offloadable) * host code + offloadable * min(kernel on CPUs, kernel on GPUs with transfers).
Estimate compute_relative_time(const WorkloadProxy& proxy, const ProxyTimes& node,
                               const ProxyTimes& baseline) {
  Estimate host_code;
  if (proxy.offloadable < 1 && node.host_code && baseline.host_code) {
    host_code = (1 - proxy.offloadable) * (*node.host_code / drop_range(*baseline.host_code));
  }
  if (proxy.offloadable == 0 || !node.cpu || !baseline.cpu) {
    return host_code;
  }
  const Estimate kernel =
      node.gpu ? min_estimate(node.cpu->seconds, node.gpu->seconds) : node.cpu->seconds;
  return host_code + (proxy.offloadable * (kernel / drop_range(baseline.cpu->seconds)));
}

std::optional<KernelRate> to_kernel_rate(const std::optional<KernelTime>& time,
                                         const KernelProblem& problem) {
  if (!time) {
    return std::nullopt;
  }
  return KernelRate{get_work_in_unit(time->unit, problem.work) / time->seconds.value, time->unit,
                    time->source};
}

}  // namespace

// Null if an input is missing.
const ProxyTimes* PerformanceModel::find_proxy_times(const WorkloadProxy& proxy,
                                                     std::size_t workload_index,
                                                     std::size_t option_index,
                                                     PerformanceDiagnostics& diagnostics) {
  const NodeModel& node = nodes_[option_index];
  ProxyTimes& times = cached_times_[{workload_index, option_index}];
  PerformanceDiagnostics lookup_diagnostics;
  if (proxy.offloadable > 0 && !times.cpu) {
    times.cpu = node.add_network_time(node.find_cpu_time(proxy.kernel, lookup_diagnostics),
                                      proxy.kernel, lookup_diagnostics);
  }
  if (proxy.offloadable > 0 && times.reuse != proxy.reuse) {
    times.gpu =
        node.add_network_time(node.find_gpu_time(proxy.kernel, proxy.reuse, lookup_diagnostics),
                              proxy.kernel, lookup_diagnostics);
    times.reuse = proxy.reuse;
  }
  if (proxy.offloadable < 1 && !times.host_code) {
    Estimate host_code = make_exact_estimate(1);
    for (const KernelProblem& problem : proxy.host_code) {
      if (const std::optional<KernelTime> time = node.find_cpu_time(problem, lookup_diagnostics)) {
        host_code = host_code *
                    raise_to_power(time->seconds, 1 / static_cast<double>(proxy.host_code.size()));
      }
    }
    times.host_code = host_code;
  }
  diagnostics.merge(lookup_diagnostics);
  if (!lookup_diagnostics.get_missing_inputs().empty()) {
    times = {};
    return nullptr;
  }
  return &times;
}

// The job's time on the baseline: as supplied, or from its count of kernel runs.
std::optional<Estimate> PerformanceModel::find_baseline_seconds(
    const Study& study, std::size_t workload_index, PerformanceDiagnostics& diagnostics) {
  const Workload& workload = study.workloads[workload_index];
  if (const auto supplied = workload.seconds.find(study.baseline_index);
      supplied != workload.seconds.end()) {
    return make_exact_estimate(supplied->second, Basis::supplied);
  }
  if (!workload.proxy || !workload.proxy->kernel_runs) {
    return std::nullopt;  // the baseline's entry reports the missing input
  }
  const WorkloadProxy& proxy = *workload.proxy;
  const ProxyTimes* baseline =
      find_proxy_times(proxy, workload_index, study.baseline_index, diagnostics);
  if (baseline == nullptr || !baseline->cpu) {
    return std::nullopt;
  }
  const double seconds_on_cpus =
      proxy.kernel_runs.value_or(0) * baseline->cpu->seconds.value / proxy.offloadable;
  return drop_range(seconds_on_cpus * compute_relative_time(proxy, *baseline, *baseline));
}

WorkloadTime PerformanceModel::compute_workload_time(const Study& study, std::size_t workload_index,
                                                     std::size_t option_index,
                                                     PerformanceDiagnostics& diagnostics) {
  const Workload& workload = study.workloads[workload_index];
  WorkloadTime time;
  if (const auto supplied = workload.seconds.find(option_index);
      supplied != workload.seconds.end()) {
    time.supplied_seconds = supplied->second;
    if (const std::optional<Estimate> baseline =
            find_baseline_seconds(study, workload_index, diagnostics)) {
      time.relative_time =
          widen_range(make_exact_estimate(supplied->second, Basis::supplied) / *baseline,
                      workload.uncertainty.value_or(default_timing_uncertainty));
    }
    return time;
  }
  if (!workload.proxy) {
    diagnostics.add_missing_input(
        {study.quotes.rows[option_index].option,
         std::format("a timing for workload '{}'. Add this option to the workload's 'seconds'",
                     workload.name)});
    return time;
  }
  const WorkloadProxy& proxy = *workload.proxy;
  const ProxyTimes* baseline =
      find_proxy_times(proxy, workload_index, study.baseline_index, diagnostics);
  const ProxyTimes* option_times =
      find_proxy_times(proxy, workload_index, option_index, diagnostics);
  if (option_times != nullptr) {
    time.cpu = to_kernel_rate(option_times->cpu, proxy.kernel);
    time.gpu = to_kernel_rate(option_times->gpu, proxy.kernel);
  }
  if (option_times != nullptr && baseline != nullptr) {
    time.relative_time =
        widen_range(compute_relative_time(proxy, *option_times, *baseline) /
                        drop_range(compute_relative_time(proxy, *baseline, *baseline)),
                    workload.uncertainty.value_or(0));
  }
  return time;
}

void PerformanceModel::update_workload(const Study& study, std::size_t workload_index,
                                       std::size_t option_index, OptionPerformance& performance) {
  performance.workloads[workload_index] =
      compute_workload_time(study, workload_index, option_index, performance.diagnostics);
  performance.speedup.reset();
  Estimate total;
  for (std::size_t w = 0; w < study.workloads.size(); ++w) {
    const std::optional<Estimate>& time = performance.workloads[w].relative_time;
    if (!time) {
      return;
    }
    total = total + (study.workloads[w].share * *time);
  }
  performance.speedup = 1 / total;
}

std::vector<OptionPerformance> compute_performances(const Study& study,
                                                    std::span<const NodeModel> nodes) {
  std::vector<OptionPerformance> performances(study.quotes.rows.size());
  for (std::size_t index = 0; index < performances.size(); ++index) {
    performances[index].workloads.resize(study.workloads.size());
    // A cache hit repeats no notes, and each option must carry those of the baseline.
    PerformanceModel model(nodes);
    for (std::size_t w = 0; w < study.workloads.size(); ++w) {
      model.update_workload(study, w, index, performances[index]);
    }
  }
  return performances;
}

}  // namespace flopworth::analysis
