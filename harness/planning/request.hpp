// The typed description of one measurement, from which the results row is derived.
#pragma once

#include <string>

#include "benchmarks/framework/benchmark.hpp"
#include "results/results.hpp"

namespace flopworth::harness {

// The first round of a measurement must yield a confidence interval alone. A later one adds
// samples.
enum class Round { first, later };

// Everything that a device's owner needs to take one round of one measurement.
struct MeasurementRequest {
  const benchmarks::Benchmark* benchmark = nullptr;
  benchmarks::Problem problem;
  std::string variant{benchmarks::portable_variant};
  Work work;                  // of one iteration, unless the experiment counts its own
  std::string kernel_config;  // as format_config() gives it; empty to tune
  Round round = Round::first;
  double sample_seconds = 0.01;
  double energy_seconds = 0;  // 0 to skip the energy measurement
};

// The row that describes `request`, without a host, a device or samples.
results::MeasurementResult make_result_row(const MeasurementRequest& request);

// The inverse of make_result_row(), for a row of a results file. Throws BadInput.
MeasurementRequest restore_request(const results::MeasurementResult& row);

// A request, and its row as far as planning determines it. It runs only if `row.status` is ok.
struct PlannedMeasurement {
  MeasurementRequest request;
  results::MeasurementResult row;

  // `measured` with the fields that only the planner knows, such as the host and the device.
  results::MeasurementResult complete_row(results::MeasurementResult measured) const;
  results::MeasurementResult make_failed_row(results::Status status, std::string reason) const;
};

}  // namespace flopworth::harness
