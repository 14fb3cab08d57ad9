#include "results/cluster_summary.hpp"

#include <algorithm>
#include <format>
#include <map>
#include <numeric>

#include "results/formatting.hpp"
#include "results/statistics.hpp"

namespace flopworth::results {
namespace {

using DeviceKinds = std::map<std::pair<std::string_view, std::string_view>, DeviceKind>;

ClusterStatistics compute_cluster_statistics(const std::vector<const MeasurementResult*>& rows,
                                             bool is_concurrent) {
  ClusterStatistics statistics{.first_row = rows.front()};
  std::vector<double> medians;
  std::vector<double> slowdowns;
  for (const MeasurementResult* row : rows) {
    statistics.failed_count += is_failure(row->status) ? 1 : 0;
    if (row->status != Status::ok || !row->resident) {
      continue;
    }
    medians.push_back(row->resident->metric.median);
    if (statistics.worst == nullptr ||
        get_median_speed(*row) < get_median_speed(*statistics.worst)) {
      statistics.worst = row;
    }
    if (row->slowdown) {
      slowdowns.push_back(*row->slowdown);
    }
  }
  statistics.ok_count = medians.size();
  if (statistics.worst == nullptr) {
    return statistics;
  }
  statistics.median = compute_median(medians);
  statistics.best =
      is_time(*statistics.worst) ? std::ranges::min(medians) : std::ranges::max(medians);
  if (is_concurrent && !is_time(*statistics.worst)) {
    statistics.sum = std::reduce(medians.begin(), medians.end());
  }
  if (!slowdowns.empty()) {
    statistics.median_slowdown = compute_median(slowdowns);
    statistics.worst_slowdown = std::ranges::max(slowdowns);
  }
  return statistics;
}

void add_cluster_statistics(const Results& results, const DeviceKinds& kinds,
                            ClusterSummary& summary) {
  std::map<std::string, std::size_t> indices;
  std::vector<std::vector<const MeasurementResult*>> groups;
  // Sizes depend on each device's memory, so rows are matched by their index in a sweep.
  std::map<std::pair<std::string, std::string>, int> sweep_indices;
  for (const MeasurementResult& row : results.rows) {
    if (row.concurrent_devices == 0 && !is_link(row)) {
      continue;
    }
    std::string key = format_case_label(row);
    if (!is_link(row)) {
      key += row.variant + get_backend_name(row.device) +
             get_kind_name(kinds.at({row.host, row.device}));
      key += std::to_string(sweep_indices[{key, row.host + " " + row.device}]++);
    }
    const auto [entry, is_new] = indices.try_emplace(key, groups.size());
    (is_new ? groups.emplace_back() : groups[entry->second]).push_back(&row);
  }
  for (const std::vector<const MeasurementResult*>& rows : groups) {
    // A host with fewer ranks than devices measures them in rounds, whose rates must not be added.
    std::map<std::string_view, unsigned> rows_per_host;
    const bool is_concurrent = std::ranges::all_of(rows, [&](const MeasurementResult* row) {
      return ++rows_per_host[row->host] <= row->concurrent_devices;
    });
    (is_link(*rows.front()) ? summary.links : summary.devices)
        .push_back(compute_cluster_statistics(rows, is_concurrent));
  }
}

std::optional<DistributedProblem> to_distributed_problem(const MeasurementResult& row) {
  const DistributedProblem problem{is_distributed(row) ? row.benchmark.substr(4) : "",
                                   static_cast<double>(row.n), row.precision == "fp32" ? 4.0 : 8.0,
                                   row.host_count};
  const bool is_valid = row.status == Status::ok && row.resident &&
                        !row.resident->seconds.empty() && row.time_breakdown && row.n > 1 &&
                        row.host_count > 0 && row.host_count <= row.rank_count &&
                        row.rank_count < 1 << 20;
  return is_valid && DistributedProblem::is_modelled(problem.kernel) ? std::optional(problem)
                                                                     : std::nullopt;
}

struct ModelledTime {
  double compute_seconds = 0;
  double total_seconds = 0;
};

// Scales the compute time by the flops per node, and the host-device staging time by the bytes that
// the ranks exchange.
ModelledTime model_iteration(const MeasurementResult& row, const DistributedProblem& measured,
                             const DistributedProblem& target, const Network& network) {
  const TimeBreakdown breakdown = row.time_breakdown.value_or(TimeBreakdown{});
  const auto compute_rank_bytes = [&](DistributedProblem problem) {
    problem.node_count *= std::max(1U, row.rank_count / row.host_count);
    return compute_traffic(problem).bytes;
  };
  const double compute_seconds =
      breakdown.compute * target.compute_flops_per_node() / measured.compute_flops_per_node();
  const double measured_bytes = compute_rank_bytes(measured);
  const double staging_seconds =
      measured_bytes > 0 ? breakdown.transfer * compute_rank_bytes(target) / measured_bytes : 0;
  return {compute_seconds,
          compute_iteration_seconds(compute_traffic(target), network, compute_seconds) +
              staging_seconds};
}

ProjectedScaling project_scaling(const MeasurementResult& row, const DistributedProblem& measured,
                                 double latency_seconds) {
  ProjectedScaling scaling{.source_row = &row};
  for (std::size_t i = 0; i < projected_nodes.size(); ++i) {
    for (std::size_t j = 0; j < projected_gigabits.size(); ++j) {
      const auto compute_efficiency = [&](const DistributedProblem& target) {
        const ModelledTime time = model_iteration(
            row, measured, target, make_ethernet_network(projected_gigabits[j], latency_seconds));
        return time.compute_seconds / time.total_seconds;
      };
      DistributedProblem fixed_size = measured;
      fixed_size.node_count = projected_nodes[i];
      scaling.strong[i][j] = compute_efficiency(fixed_size);
      scaling.weak[i][j] = compute_efficiency(measured.scale_to_nodes(projected_nodes[i]));
    }
  }
  return scaling;
}

// Each kernel and device class is projected from its fastest variant at the highest rank count.
void add_network_model(const Results& results, const DeviceKinds& kinds, ClusterSummary& summary) {
  std::map<std::string, std::pair<const MeasurementResult*, DistributedProblem>> sources;
  for (const MeasurementResult& row : results.rows) {
    const std::optional<DistributedProblem> problem = to_distributed_problem(row);
    if (!problem) {
      continue;
    }
    if (summary.fit && summary.fit->between_hosts && row.host_count > 1 && row.resident) {
      summary.model_checks.push_back(
          {&row, compute_median(row.resident->seconds),
           model_iteration(row, *problem, *problem, summary.fit->network).total_seconds});
    }
    const auto get_priority = [](const MeasurementResult& candidate) {
      return std::tuple(candidate.rank_count, candidate.case_name == "weak",
                        get_median_speed(candidate));
    };
    auto& source = sources[std::format("{} {} {} {}", get_backend_name(row.device),
                                       get_kind_name(kinds.at({row.host, row.device})),
                                       row.benchmark, row.precision)];
    if (source.first == nullptr || get_priority(row) > get_priority(*source.first)) {
      source = {&row, *problem};
    }
  }
  for (const auto& [key, source] : sources) {
    const auto& [row, problem] = source;
    summary.projections.push_back(
        project_scaling(*row, problem, summary.projected_latency_seconds));
    summary.projections.back().kind = kinds.at({row->host, row->device});
  }
}

}  // namespace

std::optional<NetworkFit> fit_measured_network(const Results& results) {
  std::vector<std::pair<double, double>> points;
  bool between_hosts = true;
  for (const MeasurementResult& row : results.rows) {
    if (row.case_name != "host" || row.status != Status::ok || !row.resident) {
      continue;
    }
    const auto bytes = static_cast<double>(row.message_bytes);
    const double median = row.resident->metric.median;
    // The bandwidth test pipelines short messages, which would understate the latency.
    if (row.benchmark == benchmark_name::mpi_latency && (bytes <= 64 || points.empty())) {
      points.emplace_back(bytes, median / 1e6);
    } else if (row.benchmark == benchmark_name::mpi_bandwidth && bytes >= 1 << 20) {
      points.emplace_back(bytes, bytes / median / 1e9);
    } else {
      continue;
    }
    between_hosts = between_hosts && row.peer != row.host;
  }
  const std::optional<Network> network = fit_network(points);
  return network ? std::optional(NetworkFit{*network, between_hosts}) : std::nullopt;
}

ClusterSummary summarize_cluster(const Results& results) {
  ClusterSummary summary;
  if (results.ranks.empty()) {
    return summary;
  }
  DeviceKinds kinds;
  for (const DeviceInfo& device : results.devices) {
    kinds[{device.host, device.id}] = device.kind;
  }
  add_cluster_statistics(results, kinds, summary);
  summary.fit = fit_measured_network(results);
  if (summary.fit && summary.fit->between_hosts) {
    summary.projected_latency_seconds = summary.fit->network.latency_seconds;
  }
  add_network_model(results, kinds, summary);
  return summary;
}

}  // namespace flopworth::results
