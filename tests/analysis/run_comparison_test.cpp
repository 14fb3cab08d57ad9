// `compare`, on synthetic runs.
#include "analysis/comparison/run_comparison.hpp"

#include <nlohmann/json.hpp>
#include <random>

#include "reports/json/comparison_json.hpp"
#include "reports/text/comparison_text.hpp"
#include "results/results_json.hpp"
#include "tests/support/results_fixtures.hpp"

namespace flopworth {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

results::Results make_full_node() {
  results::Results node = make_cpu_node(500);
  for (const char* name : {"reduction", "stencil", "fft"}) {
    node.rows.push_back(make_test_row("cpu:0", name, 100));
  }
  const std::vector<results::MeasurementResult> rows = node.rows;
  for (int variant = 1; variant < 10; ++variant) {
    for (const results::MeasurementResult& row : rows) {
      node.rows.emplace_back(row).variant = std::to_string(variant);
    }
  }
  return node;
}

class TwoRuns : public testing::Test {
 protected:
  analysis::RunComparison compare(double threshold = 0) const {
    return analysis::compare_runs(before, after, threshold, make_test_proxies());
  }

  analysis::ComparisonVerdict get_verdict() const { return compare().get_verdict(); }

  std::ptrdiff_t count_outcomes(analysis::ComparisonOutcome outcome) const {
    return std::ranges::count(compare().rows, outcome, &analysis::RowComparison::outcome);
  }

  void scale_benchmarks(const std::vector<std::string>& benchmarks, double factor) {
    for (results::MeasurementResult& row : after.rows) {
      scale_speed(row, std::ranges::count(benchmarks, row.benchmark) > 0 ? factor : 1);
    }
  }

  const std::vector<std::string> memory_bound{"memory-bandwidth", "reduction", "stencil", "fft"};
  results::Results before = make_full_node();
  results::Results after = before;
};

TEST_F(TwoRuns, WithoutNoiseASmallLossIsARegression) {
  EXPECT_EQ(get_verdict(), analysis::ComparisonVerdict::pass);
  scale_speed(after.rows[0], 0.85);
  scale_speed(after.rows[1], 0.95);
  scale_speed(after.rows[2], 1.3);
  EXPECT_EQ(std::tuple(count_outcomes(analysis::ComparisonOutcome::regressed),
                       count_outcomes(analysis::ComparisonOutcome::improved),
                       count_outcomes(analysis::ComparisonOutcome::unchanged)),
            std::tuple(1, 1, 58));
  EXPECT_EQ(get_verdict(), analysis::ComparisonVerdict::fail);
  EXPECT_EQ(compare(0.2).get_verdict(), analysis::ComparisonVerdict::pass);
}

TEST_F(TwoRuns, NoiseBetweenRunsIsNoRegressionButAHalvingIs) {
  std::mt19937 random(1);
  std::lognormal_distribution noise(0.0, 0.12);
  std::ranges::for_each(after.rows,
                        [&](results::MeasurementResult& row) { scale_speed(row, noise(random)); });
  EXPECT_EQ(count_outcomes(analysis::ComparisonOutcome::regressed) +
                count_outcomes(analysis::ComparisonOutcome::improved),
            0);
  scale_benchmarks({"fft"}, 0.5);
  EXPECT_EQ(get_verdict(), analysis::ComparisonVerdict::fail);
  for (const analysis::RowComparison& change : compare().rows) {
    EXPECT_TRUE(change.get_row().benchmark != "fft" ||
                change.outcome == analysis::ComparisonOutcome::regressed ||
                change.outcome == analysis::ComparisonOutcome::inconclusive);
  }
}

TEST_F(TwoRuns, UnderAHypervisorAHalvingIsInconclusiveAndALargerLossFails) {
  scale_benchmarks(memory_bound, 0.5);
  EXPECT_EQ(count_outcomes(analysis::ComparisonOutcome::regressed), 40);
  after.hosts[0].is_virtual = true;
  EXPECT_EQ(count_outcomes(analysis::ComparisonOutcome::inconclusive), 40);
  EXPECT_THAT(reports::render_comparison_text(compare()),
              testing::StartsWith("INCONCLUSIVE: rerun"));
  EXPECT_EQ(results::Json::parse(reports::render_comparison_json(compare()))["passed"], false);
  scale_benchmarks(memory_bound, 0.2);
  EXPECT_EQ(count_outcomes(analysis::ComparisonOutcome::regressed), 40);
}

TEST_F(TwoRuns, ALossOnAnyShareOfAHostsGpusDoesNotRaiseTheNoise) {
  for (int gpu = 0; gpu < 8; ++gpu) {
    add_gpu(before, "cuda:" + std::to_string(gpu), 1000, 100);
  }
  after = before;
  for (int gpu = 0; gpu < 8; ++gpu) {
    scale_speed(find_test_row(after, "n1", "cuda:" + std::to_string(gpu), "gemm"), 0.75);
    EXPECT_EQ(count_outcomes(analysis::ComparisonOutcome::regressed), gpu + 1);
  }
}

TEST_F(TwoRuns, ARepeatReplacesASlowRowButNotAFailedOne) {
  results::Results repeat = after;
  scale_speed(after.rows[0], 0.5);
  scale_speed(repeat.rows[1], 0.5);
  analysis::merge_repeated_run(after, repeat, make_test_proxies());
  EXPECT_EQ(get_verdict(), analysis::ComparisonVerdict::pass);
  repeat.rows[2].status = results::Status::wrong_result;
  analysis::merge_repeated_run(after, repeat, make_test_proxies());
  analysis::merge_repeated_run(after, before, make_test_proxies());
  EXPECT_EQ(count_outcomes(analysis::ComparisonOutcome::failed), 1);
}

TEST_F(TwoRuns, AnUnreliableEarlierRunIsInconclusiveAndLostMemoryFails) {
  before.complete = false;
  EXPECT_EQ(get_verdict(), analysis::ComparisonVerdict::inconclusive);
  before.complete = true;
  before.rows[0].notes.emplace_back(results::contention_note_prefix);
  EXPECT_EQ(get_verdict(), analysis::ComparisonVerdict::inconclusive);
  before.hosts[0].memory_bytes = std::uint64_t{512} << 30;
  after.hosts[0].memory_bytes = std::uint64_t{256} << 30;
  EXPECT_EQ(get_verdict(), analysis::ComparisonVerdict::fail);
  EXPECT_THAT(compare().differences, ElementsAre("memory: '512 GiB', now '256 GiB'"));
}

TEST_F(TwoRuns, AFailedOrMissingRowFailsAndANewOneDoesNot) {
  before.rows.pop_back();
  EXPECT_EQ(count_outcomes(analysis::ComparisonOutcome::added), 1);
  EXPECT_EQ(get_verdict(), analysis::ComparisonVerdict::pass);
  after.rows[0].status = results::Status::crashed;
  after.rows.erase(after.rows.begin() + 1);
  const results::Json json = results::Json::parse(reports::render_comparison_json(compare()));
  EXPECT_EQ(json["passed"], false);
  EXPECT_EQ(json["rows"][0]["outcome"], "failed");
  EXPECT_EQ(json["rows"][1]["outcome"], "missing");
}

TEST_F(TwoRuns, ARenamedHostAndAnotherDefaultSizeStillMatchAndTheDriverIsShown) {
  after = make_cluster_job(after, 1);
  after.rows[1].n /= 2;
  after.devices[0].driver = "2.0";
  EXPECT_EQ(count_outcomes(analysis::ComparisonOutcome::unchanged), 60);
  EXPECT_THAT(compare().differences, ElementsAre("cpu:0 driver: '', now '2.0'"));
}

TEST_F(TwoRuns, InAClusterEachHostIsComparedWithItself) {
  before = after = make_cluster_job(before, 3);
  scale_speed(find_test_row(before, "n0", "cpu:0", "gemm"), 0.5);
  scale_speed(find_test_row(after, "n0", "cpu:0", "gemm"), 0.5);
  scale_speed(find_test_row(after, "n2", "cpu:0", "gemm"), 0.5);
  EXPECT_EQ(count_outcomes(analysis::ComparisonOutcome::regressed), 1);
  EXPECT_THAT(reports::render_comparison_text(compare()), HasSubstr("n2 cpu:0"));
}

}  // namespace
}  // namespace flopworth
