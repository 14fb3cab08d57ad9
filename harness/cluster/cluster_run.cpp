#include "harness/cluster/cluster_run.hpp"

#include <format>
#include <nlohmann/json.hpp>

#include "harness/cluster/merging.hpp"
#include "harness/cluster/phase.hpp"
#include "harness/common/environment.hpp"
#include "harness/common/logging.hpp"
#include "harness/measurement/supervisor.hpp"
#include "harness/output/provenance.hpp"

namespace flopworth::harness {
namespace {

// The index in Results::rows of each of one measurement's rows.
using RowIndices = std::map<RowLocation, std::size_t>;

std::vector<results::MeasurementResult> gather_rows(
    ClusterJob& job, std::optional<results::MeasurementResult> rank_result) {
  if (rank_result && results::is_failure(rank_result->status) &&
      job.get_world().get_rank_count() > 1) {
    rank_result->reason = std::format("rank {} on host {}: {}", job.get_rank(),
                                      job.get_rank_host(job.get_rank()), rank_result->reason);
  }
  std::vector<results::MeasurementResult> rank_results;
  for (const std::string& text : job.get_world().gather(
           rank_result ? results::format_json_line(strip_directories(*rank_result)) : "")) {
    if (!text.empty()) {
      rank_results.push_back(results::Json::parse(text));
    }
  }
  return merge_rank_results(rank_results);
}

void add_rows(const std::vector<results::MeasurementResult>& rows, RowIndices& row_indices,
              results::Results& results, const ProgressReporter& progress) {
  for (const results::MeasurementResult& row : rows) {
    const auto [entry, is_new] =
        row_indices.try_emplace(get_row_location(row), results.rows.size());
    if (!is_new && results.rows[entry->second].status != results::Status::ok) {
      continue;
    }
    if (is_new) {
      results.rows.push_back(row);
    } else {
      add_round(results.rows[entry->second], row);
    }
    progress.report_failure(row);
  }
}

void run_cluster_plan(ClusterJob& job) {
  const Selection& selection = job.get_selection();
  RankInventory rank_inventory(job, selection, CorePolicy::partitioned);
  const std::vector<Phase> phases = plan_phases(job, rank_inventory, selection);
  rank_inventory.record_inventory();

  DeviceCache device_cache;
  std::vector<ClusterMeasurement> plan;
  for (const Phase& phase : phases) {
    const PhaseContext context{job, rank_inventory, selection, phase, device_cache};
    plan.append_range(plan_concurrent_benchmarks(context));
    if (phase.is_first_round) {
      plan.append_range(plan_distributed_benchmarks(context, &phase == phases.data()));
    }
  }
  if (plan.empty() && job.get_rank() == 0) {
    log_message(phases.empty() ? no_matching_device_message : no_matching_case_message);
  }

  std::vector<RowIndices> row_indices(plan.size());
  const auto run_step = [&](PlanStep step, ProgressReporter& progress) {
    const ClusterMeasurement& measurement = plan[step.index];
    progress.begin_step(measurement.common_row);
    job.begin_measurement(measurement.common_row);
    std::vector<results::MeasurementResult> rows = gather_rows(job, measurement.measure());
    job.update_results([&](Recorder& recorder) {
      if (results::is_link(measurement.common_row)) {
        subsample_links(rows, step.index, recorder.results.hosts.size());
      }
      add_rows(rows, row_indices[step.index], recorder.results, progress);
    });
  };
  for_each_plan_step(plan.size(), job.get_options().get_round_count(), job.get_rank() == 0,
                     run_step);
}

}  // namespace

ExitCode measure_cluster(const RunOptions& options, const OutputCallbacks& callbacks) {
  restart_without_thread_settings(options.command_line);
  return ClusterJob::run(options, Scope::cluster, true, callbacks, run_cluster_plan);
}

}  // namespace flopworth::harness
