#include "analysis/hardware/projection.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <format>

#include "results/results.hpp"

namespace flopworth::analysis {
namespace {

constexpr Estimate make_efficiency(double low, double typical, double high) {
  return {typical, low, high, Basis::projected};
}

constexpr Estimate streaming_efficiency = make_efficiency(0.6, 0.8, 0.95);
constexpr Estimate link_efficiency = make_efficiency(0.55, 0.75, 0.9);

// docs/hardware.md derives these efficiencies and their error. Values above 1 are for CPUs, whose
// peaks are at the base clock. Peaks count multiply-adds, so kernels that mostly add reach about
// 0.5.
constexpr std::array<KernelEfficiency, 8> kernel_efficiencies{{
    {"gemm", unit::gigaflops, make_efficiency(0.5, 0.8, 1.1), streaming_efficiency},
    {"fft", unit::gigaflops, make_efficiency(0.2, 0.45, 0.7), make_efficiency(0.3, 0.6, 0.9)},
    {"stencil", unit::gigaflops, make_efficiency(0.3, 0.45, 0.65), make_efficiency(0.45, 0.7, 0.9)},
    {"reduction", unit::gigabytes, std::nullopt, streaming_efficiency},
    {"scan", unit::gigabytes, std::nullopt, make_efficiency(0.45, 0.7, 0.9)},
    {results::benchmark_name::memory_bandwidth, unit::gigabytes, std::nullopt,
     streaming_efficiency},
    {results::benchmark_name::peak_flops, unit::gigaflops, make_efficiency(0.8, 1, 1.4)},
    {results::benchmark_name::transfer, unit::gigabytes, std::nullopt, std::nullopt,
     link_efficiency},
}};

// A longer transform does not fit in a core's cache or a GPU's local memory, and takes more passes.
constexpr double log2_longest_single_pass = 14;
// A smaller problem fits in cache or is latency-bound, which the roofline does not model.
constexpr std::uint64_t min_modelled_bytes = 8 << 20;

double count_memory_passes(const KernelProblem& problem) {
  return problem.benchmark == "fft"
             ? std::max(1.0, std::ceil(std::log2(problem.n) / log2_longest_single_pass))
             : 1;
}

bool is_in_model_range(const KernelProblem& problem) {
  return problem.benchmark == "fft" ? std::has_single_bit(problem.n)
                                    : problem.work.bytes >= min_modelled_bytes;
}

std::optional<double> get_compute_peak(const Part& part, const KernelProblem& problem) {
  const bool is_fp32 = problem.precision == "fp32";
  const std::optional<double> vector = is_fp32 ? part.fp32_gflops : part.fp64_gflops;
  const std::optional<double> matrix = is_fp32 ? part.fp32_matrix_gflops : part.fp64_matrix_gflops;
  return problem.benchmark == "gemm" ? std::max(vector, matrix) : vector;
}

Estimate compute_maximum(const Estimate& a, const Estimate& b) {
  return {std::max(a.value, b.value), std::max(a.low, b.low), std::max(a.high, b.high),
          Basis::projected};
}

}  // namespace

std::span<const KernelEfficiency> get_kernel_efficiencies() { return kernel_efficiencies; }

KernelTimeLookup project_time(const Part& part, const KernelProblem& problem,
                              std::optional<double> reuse) {
  const auto* kernel =
      std::ranges::find(kernel_efficiencies, problem.benchmark, &KernelEfficiency::benchmark);
  if (kernel == kernel_efficiencies.end() || problem.has_reduced_precision()) {
    return {.failure_reason = std::format(
                "no projection for {}{} on {}; measure it with `flopworth run --benchmark {}`",
                problem.benchmark, problem.has_reduced_precision() ? " " + problem.precision : "",
                part.name, problem.benchmark)};
  }
  if (problem.precision == "fp64" && part.fp64_gflops == 0.0) {
    return {.failure_reason = part.name + " has no FP64 support", .is_unsupported = true};
  }
  KernelTimeLookup lookup;
  const auto estimate_seconds = [&](double amount, const std::optional<Estimate>& efficiency,
                                    std::optional<double> peak, std::string_view key) {
    if (efficiency && !peak) {
      lookup.failure_reason = std::format(
          "the catalogue has no {} for '{}'. Add it to the file that the study's 'catalogue' key "
          "names",
          key, part.name);
    }
    return efficiency && peak ? amount / 1e9 / *peak / *efficiency : Estimate{};
  };
  const auto bytes = static_cast<double>(problem.work.bytes);
  const Estimate compute_seconds = estimate_seconds(
      static_cast<double>(problem.work.flops), kernel->compute, get_compute_peak(part, problem),
      problem.precision == "fp32" ? "fp32_gflops" : "fp64_gflops");
  const Estimate memory_seconds =
      estimate_seconds(bytes * count_memory_passes(problem), kernel->memory, part.memory_gb_per_s,
                       "memory_gb_per_s");
  const Estimate transfer_seconds =
      estimate_seconds(bytes / reuse.value_or(1), reuse ? link_efficiency : kernel->link,
                       part.link_gb_per_s, "link_gb_per_s");
  if (lookup.failure_reason.empty()) {
    lookup.time = {compute_maximum(compute_seconds, memory_seconds) + transfer_seconds,
                   std::string(kernel->unit), part.name};
    if (!is_in_model_range(problem)) {
      lookup.caveats.push_back(std::format(
          "the projection of {} at n = {} may be outside its range, which is for large problems "
          "and for transforms whose length is a power of two",
          problem.benchmark, problem.n));
    }
  }
  return lookup;
}

std::vector<ProjectedRate> project_rates(const Part& part,
                                         std::span<const ProxyBenchmark> proxies) {
  std::vector<KernelProblem> problems;
  for (const KernelEfficiency& kernel : kernel_efficiencies) {
    const auto proxy = std::ranges::find(proxies, kernel.benchmark, &ProxyBenchmark::benchmark);
    for (const char* precision : {"fp32", "fp64"}) {
      if (proxy != proxies.end()) {
        problems.push_back(
            make_kernel_problem(*proxy, proxy->cases.at(0), precision, proxy->default_n));
      } else if (kernel.compute) {
        problems.push_back({.benchmark = std::string(kernel.benchmark), .precision = precision});
      }
    }
    if (kernel.link && part.kind != DeviceKind::cpu) {
      problems.push_back({.benchmark = std::string(kernel.benchmark)});
    }
  }
  std::vector<ProjectedRate> rates;
  for (const KernelProblem& problem : problems) {
    if (const std::optional<KernelTime> time = project_time(part, problem, std::nullopt).time) {
      rates.push_back(
          {problem, time->unit, get_work_in_unit(time->unit, problem.work) / time->seconds});
    }
  }
  return rates;
}

}  // namespace flopworth::analysis
