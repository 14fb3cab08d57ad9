// A latency-bandwidth model of the communication time of the distributed kernels.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace flopworth::results {

// seconds = latency + bytes / bandwidth
struct Network {
  double latency_seconds = 0;
  double bytes_per_second = 0;
};

// Used if no latency was measured: between that of TCP over Ethernet and that of an RDMA fabric.
inline constexpr double assumed_latency_seconds = 10e-6;

// A link of `gigabits` Gb/s, less the Ethernet, IP and TCP headers at an MTU of 1500.
Network make_ethernet_network(double gigabits, double latency_seconds);

// The line with the least relative error through `points` (bytes, seconds). Absent if the sizes are
// too close to separate latency from bandwidth.
std::optional<Network> fit_network(std::span<const std::pair<double, double>> points);

// One problem distributed over nodes. `kernel` is stencil, reduction, gemm or fft; `n` is the
// global size.
struct DistributedProblem {
  std::string kernel;
  double n = 0;
  double element_bytes = 8;
  unsigned node_count = 1;

  static bool is_modelled(std::string_view kernel);

  // Weak scaling: the problem with the same data per node on `count` nodes.
  DistributedProblem scale_to_nodes(unsigned count) const;
  double compute_flops_per_node() const;
};

// The communication of the busiest node in one iteration.
struct Traffic {
  double latency_count = 0;  // message latencies on the critical path
  double bytes = 0;
  bool overlaps_compute = false;
};

Traffic compute_traffic(const DistributedProblem& problem);

double compute_communication_seconds(const Traffic& traffic, const Network& network);

// The time of an iteration whose computation takes `compute_seconds`.
double compute_iteration_seconds(const Traffic& traffic, const Network& network,
                                 double compute_seconds);

}  // namespace flopworth::results
