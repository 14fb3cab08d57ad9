#include "results/derived_metrics.hpp"

#include <rapidcheck.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <ranges>
#include <stdexcept>

#include "results/statistics.hpp"
#include "tests/support/results_fixtures.hpp"

namespace flopworth {
namespace {

using testing::DoubleEq;
using testing::DoubleNear;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::Optional;

results::MedianInterval compute_sequence_interval(std::size_t count) {
  std::vector<double> samples(count);
  std::ranges::iota(samples | std::views::reverse, 1);
  return results::compute_median_interval(samples);
}

TEST(Statistics, IntervalsAreThoseOfTheSignTest) {
  EXPECT_THAT(compute_sequence_interval(6), FieldsAre(3.5, 1, 6));
  EXPECT_THAT(compute_sequence_interval(8), FieldsAre(4.5, 1, 8));
  EXPECT_THAT(compute_sequence_interval(9), FieldsAre(5, 2, 8));
  EXPECT_THAT(compute_sequence_interval(20), FieldsAre(10.5, 6, 15));
  EXPECT_THAT(compute_sequence_interval(100), FieldsAre(50.5, 40, 61));
  EXPECT_THROW(compute_sequence_interval(5), std::invalid_argument);
}

TEST(Statistics, TheIntervalContainsTheMedianInAnySampleOrder) {
  EXPECT_TRUE(rc::check([](const std::vector<short>& values) {
    RC_PRE(values.size() >= results::min_sample_count);
    std::vector<double> samples(values.begin(), values.end());
    const results::MedianInterval interval = results::compute_median_interval(samples);
    std::ranges::reverse(samples);
    const results::MedianInterval reversed = results::compute_median_interval(samples);
    RC_ASSERT(interval.low <= interval.median && interval.median <= interval.high);
    RC_ASSERT(interval.low == reversed.low && interval.median == reversed.median);
  }));
}

results::MeasurementResult derive_row(const results::MeasurementResult& row,
                                      DeviceInfo device = make_test_device("cpu:0",
                                                                           DeviceKind::cpu)) {
  return results::derive_metrics({.devices = {std::move(device)}, .rows = {row}}).rows.front();
}

results::MedianInterval get_metric(const results::MeasurementResult& row) {
  return row.resident.value_or(results::Timing{}).metric;
}

TEST(DerivedMetrics, ARateIsWorkOverTheMedianTimeAndALatencyIsTheTime) {
  results::MeasurementResult row = make_test_row("cpu:0", "gemm", 1);
  row.work = {.flops = 8'000'000'000, .bytes = 16'000'000'000};
  row.resident = results::Timing{{1, 2, 3, 5, 8, 8}};
  EXPECT_THAT(get_metric(derive_row(row)), FieldsAre(2, 1, 8));
  row.unit = "GB/s";
  EXPECT_THAT(get_metric(derive_row(row)), FieldsAre(4, 2, 16));
  row.unit = "us";
  EXPECT_THAT(get_metric(derive_row(row)), FieldsAre(4e6, 1e6, 8e6));
}

TEST(DerivedMetrics, InvalidSamplesGiveAnErrorAndNoMetric) {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  for (const results::Timing& timing :
       {results::Timing{{1, 1, 1}}, results::Timing{{1, 1, 1, 1, 1, 0}},
        results::Timing{{1, 1, 1, 1, 1, nan}}}) {
    results::MeasurementResult row = make_test_row("cpu:0", "gemm", 1);
    row.with_transfers = timing;
    EXPECT_EQ(derive_row(row).status, results::Status::error);
    EXPECT_FALSE(derive_row(row).resident);
  }
}

TEST(DerivedMetrics, TheFractionOfLimitUsesTheBindingLimit) {
  results::Results node = make_cpu_node(500, 100, 1000);
  node.rows.push_back(make_test_row("cpu:0", "reduction", 80));
  node.rows.push_back(make_test_row("cpu:0", "memory-bandwidth", 900));
  node.rows.back().in_cache = true;
  node.rows.push_back(make_test_row("cpu:0", "transfer", 10));
  node.rows.push_back(make_test_row("cpu:0", "gemm", 10));
  node.rows.back().precision = "fp32";
  const std::vector<results::MeasurementResult> rows = results::derive_metrics(node).rows;
  EXPECT_THAT(rows[0].fraction_of_limit, Optional(DoubleEq(0.5)));
  EXPECT_THAT(rows[1].fraction_of_limit, Optional(DoubleEq(1)));
  EXPECT_THAT(rows[2].fraction_of_limit, Optional(DoubleEq(1)));
  EXPECT_THAT(rows[3].fraction_of_limit, Optional(DoubleEq(0.8)));
  EXPECT_FALSE(rows[4].fraction_of_limit || rows[5].fraction_of_limit || rows[6].fraction_of_limit);
}

TEST(DerivedMetrics, ARowUnderHalfOfTheRooflineGetsOneNote) {
  results::Results node = make_cpu_node(500, 100, 1000);
  node.rows.push_back(make_test_row("cpu:0", "reduction", 49));
  const std::vector<results::MeasurementResult> rows =
      results::derive_metrics(results::derive_metrics(node)).rows;
  EXPECT_THAT(rows[0].notes, testing::IsEmpty());
  EXPECT_THAT(rows[3].notes,
              testing::ElementsAre(HasSubstr("under half of the device's measured roofline")));
}

TEST(DerivedMetrics, SlightlyAboveTheNominalPeakIsANoteAndFarAboveIsAWrongResult) {
  DeviceInfo device = make_test_device("cpu:0", DeviceKind::cpu);
  device.nominal_fp64_gigaflops = 100;
  EXPECT_TRUE(derive_row(make_test_row("cpu:0", "peak-flops", 104), device).notes.empty());
  const results::MeasurementResult boosted =
      derive_row(derive_row(make_test_row("cpu:0", "peak-flops", 118), device), device);
  EXPECT_THAT(boosted.fraction_of_nominal, Optional(DoubleEq(1.18)));
  EXPECT_THAT(boosted.notes, testing::ElementsAre(HasSubstr("1.18 times")));
  const results::MeasurementResult removed =
      derive_row(make_test_row("cpu:0", "peak-flops", 194), device);
  EXPECT_EQ(removed.status, results::Status::wrong_result);
  EXPECT_THAT(removed.reason, HasSubstr("1.94 times"));
  EXPECT_FALSE(removed.resident);
}

TEST(DerivedMetrics, SummariesHaveTheFp64RatioAndTheTransferFit) {
  results::Results node = make_cpu_node(1, 1, 250);
  node.rows.push_back(make_test_row("cpu:0", "peak-flops", 1000));
  node.rows.back().precision = "fp32";
  for (const auto& [name, bytes] :
       {std::pair{"wide", 1e3}, {"wide", 1e9}, {"narrow", 1e3}, {"narrow", 1e6}}) {
    results::MeasurementResult& row = node.rows.emplace_back(make_test_row("cpu:0", "transfer", 1));
    row.case_name = name;
    row.work.bytes = static_cast<std::uint64_t>(bytes);
    row.resident = results::Timing{std::vector(6, 5e-6 + (bytes / 25e9))};
  }
  const results::DeviceSummary summary = results::derive_metrics(node).summaries.at(0);
  EXPECT_THAT(summary.fp64_to_fp32, Optional(DoubleEq(0.25)));
  EXPECT_THAT(summary.transfers,
              testing::ElementsAre(FieldsAre("wide", DoubleNear(5, 1e-6), DoubleNear(25, 1e-6))));
}

}  // namespace
}  // namespace flopworth
