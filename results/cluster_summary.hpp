// Aggregates the rows of a cluster job, and projects its scaling. The summary points into the
// Results that it was made from.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "results/network_model.hpp"
#include "results/results_json.hpp"

namespace flopworth::results {

// One measurement over all devices of a backend and kind, or over all links.
struct ClusterStatistics {
  const MeasurementResult* worst = nullptr;  // null if none is ok
  const MeasurementResult* first_row = nullptr;
  std::size_t ok_count = 0;
  std::size_t failed_count = 0;
  double median = 0, best = 0;
  std::optional<double> sum;  // set only for rates that were measured concurrently
  std::optional<double> median_slowdown, worst_slowdown;
};

// Fitted to the messages in host memory.
struct NetworkFit {
  Network network;
  bool between_hosts = false;
};

std::optional<NetworkFit> fit_measured_network(const Results& results);

inline constexpr std::array projected_gigabits{1.0, 10.0, 25.0, 100.0, 400.0};
inline constexpr std::array projected_nodes{4U, 16U, 64U, 256U, 1024U, 4096U};

// The fraction of its time that a node would spend computing, by node count and link rate.
struct ProjectedScaling {
  using Table = std::array<std::array<double, projected_gigabits.size()>, projected_nodes.size()>;

  const MeasurementResult* source_row = nullptr;
  DeviceKind kind = DeviceKind::cpu;
  Table weak{};    // constant size per node
  Table strong{};  // constant total size
};

// A multi-host run's measured time, and the time modelled from the fitted network and the run's
// compute time.
struct ModelCheck {
  const MeasurementResult* row = nullptr;
  double measured_seconds = 0, modelled_seconds = 0;
};

struct ClusterSummary {
  std::vector<ClusterStatistics> devices;
  std::vector<ClusterStatistics> links;
  std::optional<NetworkFit> fit;
  double projected_latency_seconds = assumed_latency_seconds;
  std::vector<ProjectedScaling> projections;
  std::vector<ModelCheck> model_checks;

  bool empty() const { return devices.empty() && links.empty() && !fit && projections.empty(); }
};

ClusterSummary summarize_cluster(const Results& results);

Json serialize_cluster_summary(const ClusterSummary& summary);

}  // namespace flopworth::results
