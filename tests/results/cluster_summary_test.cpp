// The network model and the cluster summary.
#include <nlohmann/json.hpp>

#include "reports/text/results_text.hpp"
#include "results/cluster_summary.hpp"
#include "results/derived_metrics.hpp"
#include "tests/support/results_fixtures.hpp"

namespace flopworth {
namespace {

using testing::HasSubstr;

TEST(NetworkModel, FitsLatencyAndBandwidthOnlyFromSizesFarApart) {
  std::vector<std::pair<double, double>> points;
  for (const double bytes : {8.0, 64.0, 2e6, 16e6}) {
    EXPECT_EQ(results::fit_network(points).has_value(), points.size() > 2);
    points.emplace_back(bytes, 2e-6 + (bytes / 12e9));
  }
  EXPECT_NEAR(results::fit_network(points).value_or(results::Network{}).latency_seconds, 2e-6,
              1e-12);
  EXPECT_NEAR(results::fit_network(points).value_or(results::Network{}).bytes_per_second, 12e9,
              1e3);
}

TEST(NetworkModel, CountsEachKernelsTraffic) {
  EXPECT_EQ(results::compute_traffic({"stencil", 4000, 8, 1}).bytes, 0);
  EXPECT_EQ(results::compute_traffic({"stencil", 4000, 8, 2}).bytes, 4000 * 8);
  EXPECT_EQ(results::compute_traffic({"stencil", 4000, 8, 16}).bytes, 4 * 1000 * 8);
  EXPECT_EQ(results::compute_traffic({"reduction", 1e9, 4, 1000}).latency_count, 10);
  EXPECT_EQ(results::compute_traffic({"gemm", 1000, 4, 2}).bytes, 1000 * 1000 * 4);
  EXPECT_EQ(results::compute_traffic({"fft", 1024, 8, 4}).bytes, 3 * 192 * 16);
  EXPECT_EQ(results::compute_iteration_seconds({1, 100, true}, {1, 50}, 10), 10);
  EXPECT_EQ(results::compute_iteration_seconds({1, 100, false}, {1, 50}, 10), 13);
}

TEST(ClusterSummary, SumsOnlyConcurrentRates) {
  results::Results node = make_cpu_node(100);
  node.rows.clear();
  add_gpu(node, "cuda:0", 1000, 0);
  add_gpu(node, "cuda:1", 500, 0);
  for (results::MeasurementResult& row : node.rows) {
    row.concurrent_devices = 2;
    row.isolated = node.rows[0].resident;
  }
  results::Results job = results::derive_metrics(make_cluster_job(node, 3));
  const results::ClusterStatistics statistics = results::summarize_cluster(job).devices.at(0);
  EXPECT_NEAR(statistics.sum.value_or(0), 4500, 1e-6);
  EXPECT_NEAR(statistics.worst_slowdown.value_or(0), 2, 1e-9);
  EXPECT_EQ(statistics.worst->device, "cuda:1");
  std::ranges::for_each(job.rows,
                        [](results::MeasurementResult& row) { row.concurrent_devices = 1; });
  EXPECT_EQ(results::summarize_cluster(job).devices.at(0).sum, std::nullopt);
}

TEST(ClusterSummary, AFasterDeviceNeedsAFasterNetworkAndScalingIsMarkedProjected) {
  results::Results node = make_cpu_node(100);
  add_gpu(node, "cuda:0", 1000, 0);
  results::Results job = make_cluster_job(node, 2);
  for (const auto& [device, seconds] : {std::pair{"cpu:0", 1.0}, {"cuda:0", 0.01}}) {
    job.rows.push_back({.host = "n0",
                        .device = device,
                        .benchmark = "mpi-gemm",
                        .case_name = "weak",
                        .precision = "fp64",
                        .n = 8192,
                        .unit = "GFLOP/s",
                        .work = {.flops = 1},
                        .rank_count = 2,
                        .host_count = 2,
                        .resident = results::Timing{std::vector(6, seconds)},
                        .time_breakdown = results::TimeBreakdown{.compute = seconds}});
  }
  job = results::derive_metrics(job);
  const results::ClusterSummary summary = results::summarize_cluster(job);
  ASSERT_EQ(summary.projections.size(), 2);
  for (std::size_t nodes = 0; nodes < results::projected_nodes.size(); ++nodes) {
    const auto& on_cpus = summary.projections[0].weak[nodes];
    EXPECT_TRUE(std::ranges::is_sorted(on_cpus) && on_cpus.back() < 1);
    EXPECT_GT(on_cpus[2], summary.projections[1].weak[nodes][2]);
    EXPECT_GT(on_cpus[2], summary.projections[0].strong[nodes][2]);
  }
  EXPECT_EQ(results::Json::parse(results::serialize_results(job))["cluster"]["projection"]["basis"],
            "projected");
  EXPECT_THAT(reports::render_results_text(job), HasSubstr("an assumed latency"));
}

}  // namespace
}  // namespace flopworth
