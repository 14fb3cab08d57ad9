#include "results/network_model.hpp"

#include <algorithm>
#include <cmath>

#include "common/process_grid.hpp"

namespace flopworth::results {
namespace {

bool is_two_dimensional(const DistributedProblem& problem) {
  return problem.kernel == "stencil" || problem.kernel == "gemm";
}

double compute_tree_depth(double nodes) { return std::ceil(std::log2(nodes)); }

// A long broadcast is pipelined down a binary tree, in which a node sends the data twice.
double compute_broadcast_factor(double nodes) { return std::min(nodes - 1, 2.0); }

}  // namespace

Network make_ethernet_network(double gigabits, double latency_seconds) {
  return {latency_seconds, gigabits * 1e9 / 8 * 1448 / 1538};
}

std::optional<Network> fit_network(std::span<const std::pair<double, double>> points) {
  if (points.empty() || std::ranges::max(points).first < 1024 * std::ranges::min(points).first) {
    return std::nullopt;
  }
  // Least squares on latency / seconds + seconds_per_byte * bytes / seconds = 1.
  double uu = 0;
  double uv = 0;
  double vv = 0;
  double u1 = 0;
  double v1 = 0;
  for (const auto& [bytes, seconds] : points) {
    const double u = 1 / seconds;
    const double v = bytes / seconds;
    uu += u * u;
    uv += u * v;
    vv += v * v;
    u1 += u;
    v1 += v;
  }
  const double determinant = uu * vv - uv * uv;
  const Network fit{(u1 * vv - v1 * uv) / determinant, determinant / (v1 * uu - u1 * uv)};
  return fit.latency_seconds > 0 && fit.bytes_per_second > 0 && std::isfinite(fit.bytes_per_second)
             ? std::optional(fit)
             : std::nullopt;
}

bool DistributedProblem::is_modelled(std::string_view kernel) {
  return kernel == "stencil" || kernel == "reduction" || kernel == "gemm" || kernel == "fft";
}

DistributedProblem DistributedProblem::scale_to_nodes(unsigned count) const {
  const double factor = static_cast<double>(count) / node_count;
  return {kernel, n * (is_two_dimensional(*this) ? std::sqrt(factor) : factor), element_bytes,
          count};
}

double DistributedProblem::compute_flops_per_node() const {
  if (is_two_dimensional(*this)) {
    return (kernel == "gemm" ? 2 * n : 11) * n * n / node_count;
  }
  return (kernel == "fft" ? 5 * std::log2(n) : 1) * n / node_count;
}

Traffic compute_traffic(const DistributedProblem& problem) {
  const auto& [kernel, n, element_bytes, count] = problem;
  const double nodes = count;
  const double grid_rows = make_process_grid(count).row_count;
  const double grid_columns = make_process_grid(count).column_count;
  if (count == 1) {
    return {};
  }
  if (kernel == "stencil") {
    const double points = std::min(grid_rows - 1, 2.0) * n / grid_columns +
                          std::min(grid_columns - 1, 2.0) * n / grid_rows;
    return {.latency_count = 1, .bytes = points * element_bytes, .overlaps_compute = true};
  }
  if (kernel == "gemm") {
    const double elements = n * (n / grid_rows * compute_broadcast_factor(grid_columns) +
                                 n / grid_columns * compute_broadcast_factor(grid_rows));
    return {std::ceil(n / summa_panel_depth) *
                (compute_tree_depth(grid_rows) + compute_tree_depth(grid_columns)),
            elements * element_bytes};
  }
  if (kernel == "fft") {
    return {3 * (nodes - 1), 3 * (n / nodes) * (nodes - 1) / nodes * 2 * element_bytes};
  }
  return {compute_tree_depth(nodes), compute_tree_depth(nodes) * sizeof(double)};
}

double compute_communication_seconds(const Traffic& traffic, const Network& network) {
  return traffic.latency_count * network.latency_seconds + traffic.bytes / network.bytes_per_second;
}

double compute_iteration_seconds(const Traffic& traffic, const Network& network,
                                 double compute_seconds) {
  const double seconds = compute_communication_seconds(traffic, network);
  return traffic.overlaps_compute ? std::max(seconds, compute_seconds) : seconds + compute_seconds;
}

}  // namespace flopworth::results
