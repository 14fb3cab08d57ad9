// Pairs the rows of two results files that measure the same problem.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "results/measurement_key.hpp"

namespace flopworth::analysis {

// The size by which rows are grouped: 0 for a burn, whose size depends on the free memory.
inline std::uint64_t get_grouping_size(const results::MeasurementResult& row) {
  return row.benchmark == results::benchmark_name::burn ? 0 : row.n;
}

// "gemm nn fp32 portable n=4096", or "mpi-bandwidth pairs, 2 MiB".
std::string format_measurement_label(const results::MeasurementResult& row);

// Of `rows`, which have the MeasurementKey of `target`, those with its size or else the nearest
// size, unless the size changes the rate. Default sizes depend on free memory and so differ between
// runs.
std::vector<const results::MeasurementResult*> find_nearest_size(
    const results::MeasurementResult& target,
    std::span<const results::MeasurementResult* const> rows,
    std::span<const ProxyBenchmark> proxies);

std::vector<double> get_median_speeds(std::span<const results::MeasurementResult* const> rows);

// The metric of `row` to compare with `other`: the isolated one if `other` ran with fewer
// concurrent devices. Both rows must be measured.
const results::MedianInterval& get_comparable_metric(const results::MeasurementResult& row,
                                                     const results::MeasurementResult& other);

}  // namespace flopworth::analysis
