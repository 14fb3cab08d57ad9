#include "harness/planning/request.hpp"

#include <utility>

#include "benchmarks/registry.hpp"

namespace flopworth::harness {

results::MeasurementResult make_result_row(const MeasurementRequest& request) {
  return {.benchmark = request.benchmark->name,
          .case_name = benchmarks::format_case_name(request.problem),
          .precision = benchmarks::get_precision_name(request.problem),
          .variant = request.variant,
          .n = request.problem.n,
          .batch = request.problem.batch,
          .unit = std::string(request.benchmark->unit),
          .work = request.work,
          .kernel_config = request.kernel_config};
}

MeasurementRequest restore_request(const results::MeasurementResult& row) {
  benchmarks::Problem problem = benchmarks::make_problem(row.case_name, row.precision);
  problem.n = row.n;
  problem.batch = row.batch;
  return {&benchmarks::find_benchmark(row.benchmark, row.case_name, row.precision), problem,
          row.variant, row.work, row.kernel_config};
}

results::MeasurementResult PlannedMeasurement::complete_row(
    results::MeasurementResult measured) const {
  measured.host = row.host;
  measured.device = row.device;
  measured.in_cache = row.in_cache;
  measured.is_swept = row.is_swept;
  measured.rank_count = row.rank_count;
  measured.concurrent_devices = row.concurrent_devices;
  return measured;
}

results::MeasurementResult PlannedMeasurement::make_failed_row(results::Status status,
                                                               std::string reason) const {
  results::MeasurementResult failed = row;
  failed.status = status;
  failed.reason = std::move(reason);
  failed.kernel_config = request.kernel_config;
  return failed;
}

}  // namespace flopworth::harness
