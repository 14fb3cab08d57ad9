// Measurement requests and plans for the harness tests.
#pragma once

#include <ranges>
#include <string>
#include <vector>

#include "benchmarks/registry.hpp"
#include "harness/planning/request.hpp"

namespace flopworth {

// The portable variant of the benchmark's first case and precision.
inline harness::MeasurementRequest make_test_request(const std::string& name, std::uint64_t n,
                                                     double sample_seconds = 1e-9) {
  const benchmarks::Benchmark& benchmark = benchmarks::find_benchmark(name);
  benchmarks::Problem problem =
      benchmarks::make_problem(benchmark.cases.front(), benchmark.precisions.front());
  problem.n = n;
  return {.benchmark = &benchmark, .problem = problem, .sample_seconds = sample_seconds};
}

inline std::vector<results::MeasurementResult> get_planned_rows(
    const std::vector<harness::PlannedMeasurement>& plan) {
  return plan | std::views::transform(&harness::PlannedMeasurement::row) |
         std::ranges::to<std::vector>();
}

inline const benchmarks::Benchmark& get_row_benchmark(const results::MeasurementResult& row) {
  return benchmarks::find_benchmark(row.benchmark, row.case_name, row.precision);
}

}  // namespace flopworth
