// Plans the single-host benchmarks to run on all of a phase's devices concurrently.

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "harness/cluster/phase.hpp"
#include "harness/measurement/measure.hpp"
#include "harness/planning/plan.hpp"
#include "results/measurement_key.hpp"

namespace flopworth::harness {
namespace {

// Up to this many devices, each is isolated from the whole job. With more, each is isolated only
// from the other devices of its host.
constexpr int max_time_slot_count = 8;

struct RankPosition {
  int group = backends::Communicator::no_group;  // shared by the ranks of one device
  TimeSlot time_slot;
  unsigned rank_count = 0;         // ranks with a device
  unsigned host_rank_count = 0;    // of those, the ranks on this rank's host
  unsigned host_device_count = 0;  // devices of this rank's host
};

RankPosition find_rank_position(const ClusterJob& job, const Phase& phase) {
  std::map<std::string, std::set<std::string>> devices_by_host;
  RankPosition position;
  for (int rank = 0; rank < std::ssize(phase.devices); ++rank) {
    if (!phase.devices[rank].empty()) {
      devices_by_host[job.get_rank_host(rank)].insert(phase.devices[rank]);
      ++position.rank_count;
      position.host_rank_count +=
          job.get_rank_host(rank) == job.get_rank_host(job.get_rank()) ? 1 : 0;
    }
  }
  int device_count = 0;
  int slot_count = max_time_slot_count;
  for (const auto& [host, devices] : devices_by_host) {
    slot_count = std::max(slot_count, static_cast<int>(devices.size()));
    for (const std::string& device : devices) {
      if (host == job.get_rank_host(job.get_rank()) && device == phase.devices[job.get_rank()]) {
        position.group = device_count;
        position.host_device_count = devices.size();
      }
      ++device_count;
    }
  }
  position.time_slot = {std::max(position.group, 0) % slot_count,
                        std::min(slot_count, device_count)};
  return position;
}

// Identifies a row across ranks. Different devices have different default sizes, so the key holds
// the row's position in its series of sizes in place of n.
std::string make_matching_key(const results::MeasurementResult& row,
                              std::map<results::MeasurementKey, int>& size_counts) {
  return results::format_json_line(
      results::Json::array({row.benchmark, row.case_name, row.precision, row.variant,
                            size_counts[results::get_measurement_key(row)]++}));
}

// Returns the union of all ranks' keys, in order of first appearance.
std::vector<std::string> gather_unique_keys(backends::Communicator& world,
                                            const std::vector<std::string>& rank_keys) {
  std::vector<std::string> all;
  std::set<std::string> seen;
  for (const std::string& text : world.gather(results::format_json_line(rank_keys))) {
    if (seen.insert(text).second) {
      std::ranges::copy_if(results::Json::parse(text).get<std::vector<std::string>>(),
                           std::back_inserter(all),
                           [&](const std::string& key) { return seen.insert(key).second; });
    }
  }
  return results::Json::parse(world.broadcast_text(results::format_json_line(all)));
}

// A rank without `planned` takes part only in the synchronization.
std::optional<results::MeasurementResult> measure_concurrently(
    const PhaseContext& context, const RankPosition& position,
    std::optional<PlannedMeasurement>& planned) {
  MpiSynchronizer synchronizer(
      context.job, planned ? position.group : backends::Communicator::no_group, position.time_slot);
  std::optional<results::MeasurementResult> row =
      planned ? std::optional(planned->row) : std::nullopt;
  if (planned && planned->row.status == results::Status::ok && context.phase.assignment) {
    try {
      backends::Device& device = context.device_cache.open_device(*context.phase.assignment);
      row = planned->complete_row(measure_benchmark(device, planned->request, synchronizer));
      planned->request.kernel_config = row->kernel_config;            // for the next round
      row->isolated = row->isolated ? row->isolated : row->resident;  // the job's only device
    } catch (const std::exception& error) {
      row = planned->make_failed_row(classify_exception(error), error.what());
    }
  }
  synchronizer.finish();
  return row;
}

}  // namespace

std::vector<ClusterMeasurement> plan_concurrent_benchmarks(const PhaseContext& context) {
  std::vector<PlannedMeasurement> plan;
  context.job.validate_on_all_ranks([&] {
    if (context.phase.assignment) {
      plan = make_plan(context.selection, context.rank_inventory.get_host(),
                       {&context.phase.assignment->device, 1});
    }
  });
  const RankPosition position = find_rank_position(context.job, context.phase);
  // Each rank would size its array for a cache that the host's other ranks fill too.
  std::erase_if(plan, [&](const PlannedMeasurement& planned) {
    return position.host_rank_count > 1 &&
           planned.request.problem.case_name == planned.request.benchmark->shared_cache_case;
  });
  std::vector<std::string> keys;
  std::map<results::MeasurementKey, int> size_counts;
  std::map<std::string, std::optional<PlannedMeasurement>> plan_by_key;
  for (PlannedMeasurement& planned : plan) {
    planned.row.rank_count = position.rank_count;
    planned.row.concurrent_devices = position.host_device_count;
    plan_by_key[keys.emplace_back(make_matching_key(planned.row, size_counts))] = planned;
  }
  std::vector<ClusterMeasurement> measurements;
  for (const std::string& key : gather_unique_keys(context.job.get_world(), keys)) {
    const results::Json fields = results::Json::parse(key);
    measurements.push_back({{.device = context.phase.backend,
                             .benchmark = fields[0],
                             .case_name = fields[1],
                             .precision = fields[2],
                             .variant = fields[3]},
                            [=, planned = plan_by_key[key]]() mutable {
                              return measure_concurrently(context, position, planned);
                            }});
  }
  return measurements;
}

}  // namespace flopworth::harness
