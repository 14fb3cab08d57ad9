// Ridge points, the break-even intensity of offloading, and crossover sizes.
#include "results/offloading.hpp"

#include <gtest/gtest.h>

#include <deque>

namespace flopworth {
namespace {

class Offloading : public testing::Test {
 protected:
  const results::MeasurementResult* add_row(results::MeasurementResult row, double resident,
                                            double with_transfers) {
    row.precision = "fp32";
    row.unit = unit::gigaflops;
    row.resident = {.metric = {resident}};
    row.with_transfers = {.metric = {with_transfers}};
    return &rows.emplace_back(row);
  }

  // The two ends of the sweep, for a device with these GFLOP/s and GB/s.
  std::vector<const results::MeasurementResult*> make_roofline_rows(double peak, double memory,
                                                                    double link) {
    return {
        add_row({.benchmark = "roofline", .work = {1, 4}}, memory / 4, 1 / (4 / memory + 4 / link)),
        add_row({.benchmark = "roofline", .work = {512, 1}}, peak, peak)};
  }

  const results::MeasurementResult* add_sweep_row(std::uint64_t n, double resident,
                                                  double with_transfers) {
    return add_row({.benchmark = "gemm", .n = n, .is_swept = true}, resident, with_transfers);
  }

  std::deque<results::MeasurementResult> rows;
};

TEST_F(Offloading, BreaksEvenWhereCpuTimeEqualsDeviceAndTransferTime) {
  const auto cpu = make_roofline_rows(2000, 200, 1e18);
  const results::Ridge ridge =
      results::compute_ridges(make_roofline_rows(20000, 1000, 25), cpu).at(0);
  EXPECT_NEAR(ridge.intensity, 20, 1e-9);
  const double break_even_intensity = ridge.offload_intensity.value_or(0);
  EXPECT_NEAR(break_even_intensity / 2000, break_even_intensity / 20000 + 1.0 / 25, 1e-12);
  EXPECT_FALSE(
      results::compute_ridges(make_roofline_rows(1000, 1000, 25), cpu).at(0).offload_intensity);
  EXPECT_EQ(
      results::compute_ridges(make_roofline_rows(20000, 4000, 900), cpu).at(0).offload_intensity,
      0);
  EXPECT_TRUE(results::compute_ridges(std::span(cpu).first(1), {}).empty());
}

TEST_F(Offloading, ACrossoverMustHoldForAllLargerSizes) {
  const std::vector cpu = {add_sweep_row(16, 10, 10), add_sweep_row(32, 50, 50),
                           add_sweep_row(64, 100, 100), add_sweep_row(128, 100, 100)};
  const std::vector gpu = {add_sweep_row(16, 11, 1),    add_sweep_row(32, 40, 4),
                           add_sweep_row(64, 90, 9),    add_sweep_row(64, 300, 30),
                           add_sweep_row(128, 900, 90), add_sweep_row(256, 2000, 200)};
  const results::Crossover crossover = results::find_crossovers(gpu, cpu).at(0);
  EXPECT_EQ(results::format_crossover(crossover),
            "ahead of the CPU from n = 64; with transfers, not ahead of the CPU at n = 128");
  EXPECT_TRUE(results::find_crossovers(gpu, {}).empty());
}

}  // namespace
}  // namespace flopworth
