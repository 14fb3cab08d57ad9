#include "analysis/purchase/performance/multi_node_time.hpp"

#include <format>

#include "results/formatting.hpp"

namespace flopworth::analysis {
namespace {

// The `n` of a batch of short FFTs does not give the length of a distributed one. This assumed
// length affects only the latency term.
constexpr double transform_points_per_node = 1 << 26;

// The range of an unmeasured latency, from RDMA to TCP over Ethernet.
constexpr double min_latency_seconds = 1e-6;
constexpr double max_latency_seconds = 50e-6;

// The range of the effective bandwidth, which covers model error and congestion.
constexpr double max_bandwidth_factor = 1.2;
constexpr double min_bandwidth_factor = 0.5;

}  // namespace

std::optional<KernelTime> project_multi_node_time(
    KernelTime time, const KernelProblem& problem, const Quote& quote,
    const std::optional<results::Network>& measured_network, PerformanceDiagnostics& diagnostics) {
  const double quoted_gbps = quote.network_gbps.value_or(0);
  if (quoted_gbps <= 0 && !measured_network) {
    diagnostics.add_missing_input(
        {quote.option,
         "the network bandwidth, which a multi-node job needs. Give network_gbps, or the results "
         "of `flopworth cluster` on two or more such hosts"});
    return std::nullopt;
  }
  const double latency_seconds =
      measured_network ? measured_network->latency_seconds : results::assumed_latency_seconds;
  const results::Network network =
      quoted_gbps > 0 ? results::make_ethernet_network(quoted_gbps, latency_seconds)
                      : measured_network.value_or(results::Network{});
  const results::DistributedProblem distributed_problem =
      results::DistributedProblem{
          problem.benchmark,
          problem.requires_exact_n ? transform_points_per_node : static_cast<double>(problem.n),
          problem.precision == "fp32" ? 4.0 : 8.0}
          .scale_to_nodes(problem.job_node_count);
  const double run_count =
      distributed_problem.compute_flops_per_node() / static_cast<double>(problem.work.flops);
  const auto compute_seconds = [&, traffic = results::compute_traffic(distributed_problem)](
                                   double seconds, double assumed_latency,
                                   double bandwidth_factor) {
    return results::compute_iteration_seconds(traffic,
                                              {measured_network ? latency_seconds : assumed_latency,
                                               bandwidth_factor * network.bytes_per_second},
                                              run_count * seconds) /
           run_count;
  };
  const Estimate single_node_seconds = time.seconds;
  time.seconds = {
      compute_seconds(single_node_seconds.value, latency_seconds, 1),
      compute_seconds(single_node_seconds.low, min_latency_seconds, max_bandwidth_factor),
      compute_seconds(single_node_seconds.high, max_latency_seconds, min_bandwidth_factor),
      Basis::projected};
  diagnostics.add_note(std::format(
      "{}: {} on {} nodes ({}) is projected to spend {} of its time computing, with {} and {} "
      "latency of {} us.",
      quote.option, format_problem_label(problem), problem.job_node_count, time.source,
      format_percent(single_node_seconds.value / time.seconds.value),
      quoted_gbps > 0 ? std::format("{:g} Gb/s", quoted_gbps) : "the measured bandwidth",
      measured_network ? "the measured" : "an assumed", format_significant(latency_seconds * 1e6)));
  return time;
}

}  // namespace flopworth::analysis
