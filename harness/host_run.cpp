#include "harness/host_run.hpp"

#include <algorithm>
#include <ranges>

#include "backends/modules.hpp"
#include "harness/common/interrupt.hpp"
#include "harness/common/launcher.hpp"
#include "harness/common/logging.hpp"
#include "harness/measurement/supervisor.hpp"
#include "harness/output/provenance.hpp"
#include "harness/planning/plan.hpp"
#include "harness/worker/discovery.hpp"

namespace flopworth::harness {
namespace {

// Keeps one worker at a time, so that an idle driver's threads and memory disturb no measurement.
class WorkerDispatcher {
 public:
  WorkerDispatcher(const Inventory& inventory, Seconds timeout)
      : inventory_(inventory), timeout_(timeout) {}

  results::MeasurementResult operator()(const PlannedMeasurement& planned) {
    const DeviceLocation& location = inventory_.locations.at(planned.row.device);
    if (!worker_ || worker_->get_drivers() != location.drivers) {
      worker_.emplace(location.drivers, timeout_);
    }
    const auto result = worker_->send_request(MeasureRequest{location.index, planned.request});
    return strip_directories(
        result ? planned.complete_row(*result)
               : planned.make_failed_row(result.error().status, result.error().reason));
  }

 private:
  const Inventory& inventory_;
  Seconds timeout_;
  std::optional<WorkerClient> worker_;
};

// Probes the backends of all `selections`, and sub-devices only if one of them names a sub-device.
Inventory discover_selected_devices(const std::vector<Selection>& selections, Seconds timeout) {
  std::vector<std::string> backends = backends::get_backend_names();
  std::erase_if(backends, [&](const std::string& name) {
    return std::ranges::none_of(selections, [&](const Selection& selection) {
      return passes_filter(selection.backends, name);
    });
  });
  const bool names_sub_device = std::ranges::any_of(
      selections | std::views::transform(&Selection::devices) | std::views::join,
      [](const std::string& id) { return id.contains('.'); });
  return discover_devices(backends, timeout,
                          names_sub_device ? SubDevices::included : SubDevices::omitted);
}

void record_host_inventory(const Inventory& inventory, const std::vector<Selection>& selections,
                           Recorder& recorder) {
  for (const BackendInfo& backend : inventory.backends) {
    if (!backend.reason.empty()) {
      log_message(format_backend_status(backend));
    }
  }
  results::Results& results = recorder.results;
  results.hosts = {inventory.host};
  results.backends = inventory.backends;
  // Unmeasured devices are listed too, so that one GPU of four cannot pass for the whole node.
  results.devices = inventory.devices;
  std::erase_if(results.devices, [&](const DeviceInfo& device) {
    return is_sub_device(device) &&
           std::ranges::none_of(selections, [&](const Selection& selection) {
             return is_device_selected(selection, device);
           });
  });
  recorder.probe_failures = inventory.failures;
}

// If each driver had to be probed separately, no worker sees all the devices.
PeerAccess get_peer_access(const Inventory& inventory) {
  const auto is_isolated = [](const DeviceLocation& location) {
    return !location.drivers.environment_setting.empty();
  };
  return std::ranges::any_of(inventory.locations | std::views::values, is_isolated)
             ? PeerAccess::unavailable
             : PeerAccess::available;
}

ExitCode run_selections(const RunOptions& options, const std::vector<Selection>& selections,
                        const std::optional<ResumeState>& resume_state, Recorder& recorder) {
  install_interrupt_handlers();
  const Seconds timeout(options.timeout_seconds);
  const Inventory inventory = discover_selected_devices(selections, timeout);
  record_host_inventory(inventory, selections, recorder);
  results::Results& results = recorder.results;

  std::vector<PlannedMeasurement> plan;
  if (resume_state) {
    resume_state->require_same_machine(results);
    for (const results::MeasurementResult& row : resume_state->get_earlier_results().rows) {
      plan.push_back(restore_planned_measurement(row, options.selection));
    }
  }
  bool has_device = false;
  for (const Selection& selection : selections) {
    const DeviceMatch match = match_devices(selection, inventory.devices);
    reject_mistyped_devices(match, inventory.devices);
    recorder.add_absent_devices(inventory.host.name, match.absent_ids);
    has_device = has_device || !match.devices.empty();
    add_missing_measurements(
        plan, make_plan(selection, inventory.host, match.devices, get_peer_access(inventory)));
  }
  if (plan.empty()) {
    log_message(has_device ? no_matching_case_message : no_matching_device_message);
    return ExitCode::nothing_measured;
  }
  // After planning, because the recorder restores an earlier output only while it has no rows.
  if (resume_state) {
    recorder.continue_from(resume_state->get_earlier_results());
  }

  try {
    WorkerDispatcher dispatcher(inventory, timeout);
    supervise(plan, options.get_round_count(), std::ref(dispatcher), results.rows,
              [&] { recorder.save(); });
    results.complete = true;
  } catch (const Interrupted& interrupted) {
    log_message(results.reason = interrupted.what());
  }
  return recorder.finalize();
}

}  // namespace

ExitCode measure_host(const RunOptions& given_options,
                      const std::optional<ResumeState>& resume_state,
                      const OutputCallbacks& callbacks) {
  const RunOptions& options = resume_state ? resume_state->get_options() : given_options;
  const auto selections = resume_state ? resume_state->get_selections()
                                       : std::vector{resolve_selection(options.selection)};
  Recorder recorder(options, callbacks);
  if (const std::optional<Launcher> launcher = detect_launcher();
      launcher && launcher->has_other_ranks() && launcher->rank <= 1) {
    log_message(
        "a launcher started `run` on several ranks, which measure without synchronizing. For one "
        "job over all ranks, use `flopworth cluster`");
  }
  recorder.lock_output();
  try {
    return run_selections(options, selections, resume_state, recorder);
  } catch (const BadInput&) {
    recorder.restore_output();
    throw;
  }
}

}  // namespace flopworth::harness
