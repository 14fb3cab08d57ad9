#include "harness/burn/burn_job.hpp"

#include <array>
#include <format>
#include <list>
#include <nlohmann/json.hpp>
#include <numeric>

#include "backends/host/topology.hpp"
#include "backends/telemetry/sensors.hpp"
#include "harness/burn/controller.hpp"
#include "harness/burn/plan.hpp"
#include "harness/cluster/rank_inventory.hpp"
#include "harness/common/launcher.hpp"
#include "harness/common/logging.hpp"
#include "results/statistics.hpp"

namespace flopworth::harness {
namespace {

// A host's power meter averages over several seconds.
constexpr double min_metered_seconds = 10;

class BurnJob {
 public:
  BurnJob(ClusterJob& job, const BurnOptions& options, const Selection& selection)
      : job_(job),
        options_(options),
        selection_(selection),
        rank_inventory_(job, selection, CorePolicy::pooled) {}

  void run() {
    create_controllers();
    std::array device_counts{static_cast<double>(controllers_.size())};
    job_.get_world().all_reduce_max(device_counts, backends::WaitPolicy::sleep);
    if (job_.get_rank() == 0) {
      log_message(device_counts[0] > 0 ? "filling the memory" : no_matching_device_message);
    }
    if (device_counts[0] == 0) {
      return;
    }
    job_.get_watchdog().begin_activity("burn");
    while (is_any_device_before(BurnController::Stage::ready)) {
    }
    std::ranges::for_each(controllers_, &BurnController::start_load);
    if (job_.get_rank() == 0) {
      log_message(std::format("burning for {:g} s", options_.duration_seconds));
    }
    const Clock::time_point start = Clock::now();
    while (is_any_device_before(BurnController::Stage::done)) {
      sample_host_power(get_seconds_since(start));
    }
    gather_results(true);
  }

 private:
  void create_controllers() {
    const std::vector<DeviceInfo>& devices = rank_inventory_.get_host_devices();
    std::vector<std::size_t> selected(devices.size());
    std::ranges::iota(selected, 0);
    std::erase_if(selected,
                  [&](std::size_t i) { return !rank_inventory_.is_selected(devices[i]); });
    // CPUs and GPUs are assigned separately, so that the CPU goes to the host's first rank.
    std::array<std::vector<std::size_t>, 2> indices_by_kind;
    std::vector<DeviceInfo> loaded_devices;
    for (const std::size_t i : select_distinct_hardware(devices, selected)) {
      indices_by_kind.at(devices[i].kind == DeviceKind::cpu ? 0 : 1).push_back(i);
      loaded_devices.push_back(devices[i]);
    }
    covers_host_ = options_.selection.backends.empty() && options_.selection.devices.empty() &&
                   rank_inventory_.covers_all_cores() &&
                   job_.get_host_communicator().get_rank() == 0;

    std::vector<std::pair<DeviceAssignment, std::vector<results::MeasurementResult>>> plans;
    job_.validate_on_all_ranks([&] {
      for (const std::vector<std::size_t>& indices : indices_by_kind) {
        for (const std::optional<DeviceAssignment>& assignment :
             rank_inventory_.assign_rank_devices(indices, true)) {
          if (assignment) {
            plans.emplace_back(*assignment,
                               plan_burn(selection_, rank_inventory_.get_host(), assignment->device,
                                         loaded_devices, options_.memory_fraction));
          }
        }
      }
    });
    rank_inventory_.record_inventory();
    for (const auto& [assignment, rows] : plans) {
      controllers_.emplace_back(
          assignment.location, select_processors(assignment.device, indices_by_kind[1].size()),
          rows, Seconds(options_.duration_seconds), Seconds(options_.timeout_seconds));
    }
  }

  // Each GPU's worker keeps one core busy, and would delay a CPU load thread pinned there.
  static std::vector<unsigned> select_processors(const DeviceInfo& device, std::size_t gpu_count) {
    const std::vector<unsigned>& cores = backends::get_host_topology().usable_cores;
    if (device.kind != DeviceKind::cpu || gpu_count == 0 || cores.size() < 2 * gpu_count) {
      return {};
    }
    return {cores.begin(), cores.end() - static_cast<std::ptrdiff_t>(gpu_count)};
  }

  // Whether any device of the job has not reached `stage`. All ranks poll it together, and it
  // gathers intermediate results when they are due.
  bool is_any_device_before(BurnController::Stage stage) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    const auto failure_count = std::ranges::count_if(controllers_, &BurnController::has_failed);
    const bool needs_gather = std::exchange(failure_count_, failure_count) < failure_count ||
                              Clock::now() > next_gather_time_;
    const bool is_behind = std::ranges::any_of(controllers_, [&](const BurnController& controller) {
      return controller.get_stage() < stage;
    });
    std::array flags{is_behind ? 1.0 : 0.0, needs_gather ? 1.0 : 0.0};
    job_.get_world().all_reduce_max(flags, backends::WaitPolicy::sleep);
    job_.get_watchdog().reset_deadline();
    if (flags[1] > 0) {
      gather_results(false);
    }
    return flags[0] > 0;
  }

  // Averages the host's power over the second half of the burn, when the fan speed has settled.
  void sample_host_power(double seconds) {
    if (covers_host_ && idle_watts_ > 0 && seconds > options_.duration_seconds / 2 &&
        seconds < options_.duration_seconds && seconds > last_reading_seconds_ + 1) {
      last_reading_seconds_ = seconds;
      const double watts = backends::read_node_watts();
      covers_host_ = watts > 0;
      load_watts_ += (watts - load_watts_) / ++reading_count_;
    }
  }

  void gather_results(bool is_last) {
    const Clock::time_point start = Clock::now();
    std::vector<BurnState> states;
    for (const BurnController& controller : controllers_) {
      if (controller.has_failed() ||
          controller.get_state().record.timeline.size() >= results::min_sample_count) {
        states.push_back(controller.get_state());
      }
    }
    std::array failure_counts{static_cast<double>(failure_count_)};
    job_.get_host_communicator().all_reduce_max(failure_counts, backends::WaitPolicy::sleep);
    const bool is_metered = is_last && covers_host_ && failure_counts[0] == 0 &&
                            load_watts_ > idle_watts_ &&
                            options_.duration_seconds >= min_metered_seconds;
    const std::vector<std::string> all = job_.get_world().gather(results::format_json_line(
        results::Json::array({states, idle_watts_, is_metered ? load_watts_ : 0})));
    job_.update_results([&](Recorder& recorder) { replace_results(recorder.results, all); });
    next_gather_time_ =
        start + std::max<Clock::duration>(std::chrono::seconds(2), 100 * (Clock::now() - start));
  }

  void replace_results(results::Results& results,
                       const std::vector<std::string>& rank_messages) const {
    results.rows.clear();
    results.burns.clear();
    for (int rank = 0; rank < std::ssize(rank_messages); ++rank) {
      const results::Json message = results::Json::parse(rank_messages[rank]);
      for (const BurnState state : message[0]) {
        results.rows.append_range(state.rows);
        results.burns.push_back(state.record);
      }
      if (message[2] > 0) {
        HostInfo& host =
            *std::ranges::find(results.hosts, job_.get_rank_host(rank), &HostInfo::name);
        host.idle_watts = message[1];
        host.load_watts = message[2];
      }
    }
  }

  ClusterJob& job_;
  const BurnOptions& options_;
  const Selection& selection_;
  double idle_watts_ = backends::read_node_watts();  // read before discovery wakes the devices
  RankInventory rank_inventory_;
  std::list<BurnController> controllers_;
  std::ptrdiff_t failure_count_ = 0;
  Clock::time_point next_gather_time_ = Clock::now();
  bool covers_host_ = false;
  double last_reading_seconds_ = 0, load_watts_ = 0, reading_count_ = 0;
};

}  // namespace

ExitCode run_burn_job(const BurnOptions& options, const OutputCallbacks& callbacks) {
  // Like a named device, a named backend must be present on every host.
  BurnOptions required = options;
  if (required.selection.devices.empty()) {
    required.selection.devices = options.selection.backends;
  }
  const std::optional<Launcher> launcher = detect_launcher();
  return ClusterJob::run(
      required, Scope::host, launcher && launcher->may_have_other_ranks(), callbacks,
      [&](ClusterJob& job) { BurnJob(job, required, job.get_selection()).run(); });
}

}  // namespace flopworth::harness
