#include <algorithm>
#include <format>
#include <set>

#include "reports/document/cluster_blocks.hpp"
#include "results/cluster_summary.hpp"
#include "results/formatting.hpp"
#include "results/placement_warnings.hpp"

namespace flopworth::reports {
namespace {

using Cells = std::vector<Cell>;

// The results file has all notes.
constexpr std::size_t max_job_notes = 20;

std::string format_median_or_status(const results::MeasurementResult& row) {
  return row.status == results::Status::ok && row.resident
             ? format_significant(row.resident->metric.median)
             : results::get_status_name(row.status);
}

std::string format_interval(const results::MeasurementResult& row) {
  return row.resident ? format_range(row.resident->metric.low, row.resident->metric.high) : "";
}

std::string format_optional_number(std::optional<double> value) {
  return value ? format_significant(*value) : "";
}

Block make_job_block(const results::Results& results) {
  Block block{
      .heading = std::format("{} on {}{}{}", format_count(results.ranks.size(), "rank"),
                             format_count(results.hosts.size(), "host"),
                             results.mpi_library.empty() ? "" : ", with ", results.mpi_library),
      .items = to_cells(results::get_placement_warnings(results))};
  std::set<std::string> notes;
  for (const results::MeasurementResult& row : results.rows) {
    if (row.status != results::Status::ok) {
      notes.insert(std::format(
          "{}: {}{}: {}", results::is_failure(row.status) ? "Failed" : "Unsupported",
          results::is_failure(row.status) ? results::format_location_label(row) + " " : "",
          results::format_case_label(row), row.reason));
    }
    for (const std::string& note : row.notes) {
      notes.insert(
          std::format("Note: {} {}: {}", results::format_location_label(row), row.benchmark, note));
    }
  }
  std::copy_n(notes.begin(), std::min(notes.size(), max_job_notes),
              std::back_inserter(block.items));
  if (notes.size() > max_job_notes) {
    block.items.emplace_back(
        std::format("{} more notes are in the results file.", notes.size() - max_job_notes));
  }
  return block;
}

Cells append_statistics_cells(const results::ClusterStatistics& statistics, Cells cells) {
  cells.emplace_back(
      std::to_string(statistics.ok_count) +
      (statistics.failed_count > 0 ? std::format(" +{} failed", statistics.failed_count) : ""));
  if (statistics.worst != nullptr) {
    cells.insert(cells.end(),
                 {format_median_or_status(*statistics.worst), format_significant(statistics.median),
                  format_significant(statistics.best)});
  }
  return cells;
}

Block make_concurrent_devices_block(const std::vector<results::ClusterStatistics>& all_statistics) {
  Block block{
      .heading = "All devices at once",
      .table = {{{"benchmark"},
                 {"backend"},
                 {"variant"},
                 {"n", true},
                 {"unit"},
                 {"devices", true},
                 {"worst", true},
                 {"median", true},
                 {"best", true},
                 {"sum", true},
                 {"slowdown", true},
                 {"worst location"}}},
      .footnote =
          "A device's result is the total over its ranks; n is per rank. slowdown: time with all "
          "devices running / time alone (median, worst). *: the data fits in cache."};
  for (const results::ClusterStatistics& statistics : all_statistics) {
    const results::MeasurementResult& row = *statistics.first_row;
    Cells cells = append_statistics_cells(
        statistics, {results::format_case_label(row), get_backend_name(row.device), row.variant,
                     std::to_string(row.n) + (row.in_cache ? "*" : ""), row.unit});
    if (statistics.worst != nullptr) {
      cells.insert(cells.end(),
                   {format_optional_number(statistics.sum),
                    std::format("{:.2f} {:.2f}", statistics.median_slowdown.value_or(1),
                                statistics.worst_slowdown.value_or(1)),
                    results::format_location_label(*statistics.worst)});
    }
    block.table.rows.push_back(cells);
  }
  return block;
}

Block make_links_block(const std::vector<results::ClusterStatistics>& all_statistics) {
  Block block{.heading = "All pairs of hosts",
              .table = {{{"benchmark"},
                         {"message", true},
                         {"unit"},
                         {"links", true},
                         {"worst", true},
                         {"median", true},
                         {"best", true},
                         {"worst location"}}}};
  for (const results::ClusterStatistics& statistics : all_statistics) {
    const results::MeasurementResult& row = *statistics.first_row;
    block.table.rows.push_back(append_statistics_cells(
        statistics, {row.benchmark, format_binary_size(row.message_bytes), row.unit}));
    block.table.rows.back().emplace_back(
        statistics.worst != nullptr ? results::format_location_label(*statistics.worst) : "");
  }
  return block;
}

Block make_messages_block(const results::Results& results,
                          const std::optional<results::NetworkFit>& fit) {
  Block block{.heading = "Message passing",
              .table = {{{"benchmark"},
                         {"backend"},
                         {"case"},
                         {"ranks", true},
                         {"hosts", true},
                         {"message", true},
                         {"median", true},
                         {"unit"},
                         {"95% interval", true}}}};
  for (const results::MeasurementResult& row : results.rows) {
    if (results::is_distributed(row) && !results::is_link(row) && row.message_bytes > 0) {
      block.table.rows.push_back({row.benchmark, get_backend_name(row.device), row.case_name,
                                  std::to_string(row.rank_count), std::to_string(row.host_count),
                                  format_binary_size(row.message_bytes),
                                  format_median_or_status(row), row.unit, format_interval(row)});
    }
  }
  if (fit) {
    block.footnote = std::format(
        "Network model fitted {}: latency {} us, bandwidth {} GB/s ({} Gb/s).",
        fit->between_hosts ? "between two hosts" : "within one host (no network involved)",
        format_significant(fit->network.latency_seconds * 1e6),
        format_significant(fit->network.bytes_per_second / 1e9),
        format_significant(fit->network.bytes_per_second * 8 / 1e9));
  }
  return block;
}

Block make_scaling_block(const results::Results& results,
                         const std::vector<results::ModelCheck>& checks) {
  Block block{.heading = "Scaling of one problem over many ranks",
              .table = {{{"benchmark"},
                         {"backend"},
                         {"variant"},
                         {"ranks", true},
                         {"n", true},
                         {"median", true},
                         {"unit"},
                         {"efficiency", true},
                         {"compute ms", true},
                         {"transfer ms", true},
                         {"MPI ms", true},
                         {checks.empty() ? "" : "model", true}}},
              .footnote =
                  "efficiency: rate per rank / rate of a single rank. Times are per iteration; MPI "
                  "time includes waiting for slower ranks. *: the data fits in cache."};
  if (!checks.empty()) {
    block.footnote += " model: time predicted by the network model / measured time.";
  }
  auto check = checks.begin();
  for (const results::MeasurementResult& row : results.rows) {
    if (!results::is_distributed(row) || row.message_bytes > 0) {
      continue;
    }
    Cells& cells = block.table.rows.emplace_back(
        Cells{results::format_case_label(row), get_backend_name(row.device), row.variant,
              std::to_string(row.rank_count), std::to_string(row.n) + (row.in_cache ? "*" : ""),
              format_median_or_status(row), row.unit,
              row.efficiency ? format_percent(*row.efficiency) : ""});
    if (row.time_breakdown) {
      for (const double seconds : {row.time_breakdown->compute, row.time_breakdown->transfer,
                                   row.time_breakdown->communication}) {
        cells.emplace_back(seconds > 0 ? format_significant(seconds * 1e3) : "0");
      }
    }
    if (check != checks.end() && check->row == &row) {
      cells.emplace_back(std::format("{:.2f}", check->modelled_seconds / check->measured_seconds));
      ++check;
    }
  }
  return block;
}

Block make_network_projection_block(const results::ClusterSummary& summary) {
  Block block{
      .heading = "Weak scaling by network speed. Projected, not measured",
      .table = {{{"node type"}, {"benchmark"}, {"data per node", true}, {"nodes", true}}},
      .footnote = std::format(
          "Fraction of the time that a node spends computing, with the same data per node as in "
          "this run. The model has a non-blocking switch and {} latency of {} us on every link.",
          summary.fit && summary.fit->between_hosts ? "the measured" : "an assumed",
          format_significant(summary.projected_latency_seconds * 1e6))};
  for (const double gigabits : results::projected_gigabits) {
    block.table.columns.push_back({std::format("{:g} Gb/s", gigabits), true});
  }
  for (const results::ProjectedScaling& scaling : summary.projections) {
    const results::MeasurementResult& row = *scaling.source_row;
    for (std::size_t i = 1; i < results::projected_nodes.size(); i += 2) {
      Cells& cells = block.table.rows.emplace_back(
          i > 1 ? Cells(3)
                : Cells{std::format("{} ({})", get_backend_name(row.device),
                                    results::get_kind_name(scaling.kind)),
                        row.benchmark + " " + row.precision,
                        format_binary_size(row.work.bytes / row.host_count)});
      cells.emplace_back(std::to_string(results::projected_nodes[i]));
      std::ranges::transform(scaling.weak[i], std::back_inserter(cells), format_percent);
    }
  }
  return block;
}

}  // namespace

std::vector<Block> make_cluster_blocks(const results::Results& results) {
  if (results.ranks.empty() || !results.burns.empty()) {
    return {};
  }
  const results::ClusterSummary summary = results::summarize_cluster(results);
  std::vector<Block> blocks{
      make_concurrent_devices_block(summary.devices), make_messages_block(results, summary.fit),
      make_links_block(summary.links), make_scaling_block(results, summary.model_checks),
      make_network_projection_block(summary)};
  std::erase_if(blocks, [](const Block& block) { return block.table.rows.empty(); });
  blocks.insert(blocks.begin(), make_job_block(results));
  return blocks;
}

}  // namespace flopworth::reports
