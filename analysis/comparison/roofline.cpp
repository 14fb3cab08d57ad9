#include "analysis/comparison/roofline.hpp"

#include <algorithm>
#include <ranges>
#include <string_view>
#include <utility>

#include "analysis/hardware/projection.hpp"

namespace flopworth::analysis {
namespace {

// Converts `rate` from `unit` to GFLOP/s. `problem` is a MeasurementResult or a KernelProblem.
RooflineKernel make_roofline_kernel(const auto& problem, std::string_view unit, double rate,
                                    std::string label) {
  const auto flops = static_cast<double>(problem.work.flops);
  return {problem.benchmark, problem.precision, flops / static_cast<double>(problem.work.bytes),
          rate * flops / 1e9 / get_work_in_unit(unit, problem.work), std::move(label)};
}

}  // namespace

RooflineModel make_measured_roofline(const DeviceGroup& group) {
  RooflineModel roofline;
  std::map<std::pair<std::string_view, std::string_view>, RooflineKernel> fastest_kernels;
  for (const auto& [label, measurement] : group.best_measurements) {
    const results::MeasurementResult& row = *measurement->first_row;
    if (measurement->measured.empty() || row.in_cache ||
        get_work_in_unit(row.unit, row.work) == 0) {
      continue;
    }
    const double rate = measurement->get_median();
    if (row.benchmark == results::benchmark_name::peak_flops) {
      double& peak = roofline.peak_gigaflops[row.precision];
      peak = std::max(peak, rate);
    } else if (row.benchmark == results::benchmark_name::memory_bandwidth) {
      roofline.gigabytes_per_second = std::max(roofline.gigabytes_per_second, rate);
    } else if (row.work.flops > 0 && row.work.bytes > 0 &&
               row.benchmark != results::benchmark_name::roofline) {
      RooflineKernel kernel = make_roofline_kernel(row, row.unit, rate, label);
      kernel.variant = row.variant;
      kernel.roofline_fraction = measurement->compute_roofline_fraction();
      RooflineKernel& fastest =
          fastest_kernels.try_emplace({row.benchmark, row.precision}, kernel).first->second;
      if (kernel.gigaflops > fastest.gigaflops) {
        fastest = std::move(kernel);
      }
    }
  }
  roofline.kernels = fastest_kernels | std::views::values | std::ranges::to<std::vector>();
  return roofline;
}

RooflineModel make_projected_roofline(const Part& part, std::span<const ProxyBenchmark> proxies) {
  RooflineModel roofline{.gigabytes_per_second = part.memory_gb_per_s.value_or(0),
                         .basis = Basis::projected};
  for (const auto& [precision, peak] :
       {std::pair("fp32", std::max(part.fp32_gflops, part.fp32_matrix_gflops)),
        std::pair("fp64", std::max(part.fp64_gflops, part.fp64_matrix_gflops))}) {
    if (peak > 0.0) {
      roofline.peak_gigaflops[precision] = peak.value_or(0);
    }
  }
  for (const auto& [problem, unit, rate] : project_rates(part, proxies)) {
    if (problem.n > 0 && problem.work.flops > 0 &&
        problem.benchmark != results::benchmark_name::memory_bandwidth) {
      roofline.kernels.push_back(
          make_roofline_kernel(problem, unit, rate.value, format_problem_label(problem)));
    }
  }
  return roofline;
}

}  // namespace flopworth::analysis
