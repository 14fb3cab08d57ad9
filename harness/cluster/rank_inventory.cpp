#include "harness/cluster/rank_inventory.hpp"

#include <algorithm>
#include <format>
#include <nlohmann/json.hpp>
#include <set>

#include "backends/host/affinity.hpp"
#include "backends/host/limits.hpp"
#include "backends/host/topology.hpp"
#include "backends/interface/device.hpp"
#include "harness/common/logging.hpp"
#include "results/placement_warnings.hpp"

namespace flopworth::harness {
namespace {

std::vector<results::Json> all_gather_json(backends::Communicator& ranks,
                                           const results::Json& own) {
  std::vector<results::Json> all;
  for (const std::string& text : ranks.all_gather(results::format_json_line(own))) {
    all.push_back(results::Json::parse(text));
  }
  return all;
}

template <typename T>
void append_from_json(std::vector<T>& values, const results::Json& array) {
  values.append_range(array.get<std::vector<T>>());
}

}  // namespace

RankInventory::RankInventory(ClusterJob& job, const Selection& selection, CorePolicy core_policy)
    : job_(job), selection_(selection) {
  // Each probe has its own timeout.
  job.get_watchdog().begin_activity("device discovery", 10);
  rank_ = {.rank = static_cast<unsigned>(job.get_rank()),
           .host = job.get_rank_host(job.get_rank()),
           .local_rank = static_cast<unsigned>(job.get_host_communicator().get_rank())};
  assign_cores(core_policy);
  inventory_ = discover_devices(selection.backends, Seconds(job.get_options().timeout_seconds));
  // A GPU in exclusive mode admits one process at a time, so ranks that failed to open one retry in
  // sequence.
  const std::vector<results::Json> open_errors =
      all_gather_json(job.get_host_communicator(), inventory_.has_open_error);
  for (std::size_t retrying_rank = 0; retrying_rank < open_errors.size(); ++retrying_rank) {
    if (open_errors.size() > 1 && open_errors[retrying_rank]) {
      if (retrying_rank == rank_.local_rank) {
        inventory_ =
            discover_devices(selection.backends, Seconds(job.get_options().timeout_seconds));
      }
      job.get_host_communicator().all_gather("");
    }
  }
  merge_host_devices(core_policy);
}

void RankInventory::assign_cores(CorePolicy core_policy) {
  const std::vector<unsigned>& own = backends::get_permitted_processors();
  std::set<unsigned> all;
  std::size_t same_mask_count = 0;
  std::size_t index = 0;
  unsigned local_rank = 0;
  for (const results::Json& mask : all_gather_json(job_.get_host_communicator(), own)) {
    all.insert(mask.begin(), mask.end());
    index = local_rank++ == rank_.local_rank ? same_mask_count : index;
    same_mask_count += mask == own ? 1 : 0;
  }
  all_processors_ = {all.begin(), all.end()};
  const backends::Topology topology =
      backends::read_topology(own, backends::read_cgroup_limits().cpu_quota);
  rank_.affinity = topology.host.affinity;
  rank_.bound_to_one_core = backends::read_topology(own, 0).usable_cores.size() == 1;
  if (core_policy == CorePolicy::pooled && rank_.local_rank == 0) {
    backends::set_permitted_processors(all_processors_);
  } else if (core_policy == CorePolicy::partitioned && same_mask_count > 1) {
    backends::set_permitted_processors(
        partition_cores(topology.usable_cores, same_mask_count, index));
  }
}

void RankInventory::merge_host_devices(CorePolicy core_policy) {
  HostInfo& host = inventory_.host;
  host.name = rank_.host;
  rank_.threads = core_policy == CorePolicy::pooled && rank_.local_rank > 0 ? 0 : host.usable_cores;
  std::vector<std::vector<DeviceInfo>> visible_devices;
  std::set<std::string> failures;
  unsigned thread_count = 0;
  rank_host_ = host;
  for (const results::Json& other :
       all_gather_json(job_.get_host_communicator(), {{"devices", inventory_.devices},
                                                      {"failures", inventory_.failures},
                                                      {"threads", rank_.threads},
                                                      {"memory", host.usable_memory_bytes}})) {
    append_from_json(visible_devices.emplace_back(), other["devices"]);
    failures.insert(other["failures"].begin(), other["failures"].end());
    thread_count += other["threads"].get<unsigned>();
    rank_host_.usable_memory_bytes =
        std::min<std::uint64_t>(rank_host_.usable_memory_bytes, other["memory"]);
  }
  rank_host_.usable_memory_bytes /= core_policy == CorePolicy::pooled ? 1 : visible_devices.size();
  for (const std::string& failure : failures) {
    failures_.push_back(std::format("host {}: {}", host.name, failure));
  }

  const backends::Topology host_topology = backends::read_topology(all_processors_, host.cpu_quota);
  whole_host_ = host;
  whole_host_.affinity = host_topology.host.affinity;
  whole_host_.usable_cores = std::min(thread_count, host_topology.host.usable_cores);
  rank_.oversubscribed = thread_count > host_topology.host.usable_cores;
  rank_.bound_to_one_core = rank_.bound_to_one_core && !covers_all_cores();

  // The first rank's description of the CPU covers only that rank's cores.
  devices_ = HostDevices(visible_devices);
  for (DeviceInfo& device : devices_.devices) {
    device.host = host.name;
    if (device.kind == DeviceKind::cpu) {
      const double factor = static_cast<double>(whole_host_.usable_cores) / host.usable_cores;
      device.nominal_fp32_gigaflops *= factor;
      device.nominal_fp64_gigaflops *= factor;
    }
    if (backends::is_native(device)) {
      device.compute_units = whole_host_.usable_cores;
      device.cache_bytes = host_topology.usable_cache_bytes;
    }
  }
}

bool RankInventory::is_selected(const DeviceInfo& device) const {
  return is_device_selected(selection_, device);
}

std::vector<std::optional<DeviceAssignment>> RankInventory::assign_rank_devices(
    const std::vector<std::size_t>& device_indices, bool is_exclusive) {
  const std::vector<std::size_t>& visible_indices = devices_.host_indices[rank_.local_rank];
  std::vector<std::optional<DeviceAssignment>> assignments;
  for (const AssignmentRound& round : assign_devices(devices_, device_indices)) {
    const std::optional<std::size_t> host_index = round[rank_.local_rank];
    if (!host_index ||
        (is_exclusive && std::ranges::find(round, host_index) - round.begin() < rank_.local_rank)) {
      assignments.emplace_back();
      continue;
    }
    const DeviceInfo& own =
        inventory_
            .devices[std::ranges::find(visible_indices, *host_index) - visible_indices.begin()];
    const auto sharing_rank_count = is_exclusive ? 1 : std::ranges::count(round, host_index);
    DeviceAssignment assignment{own, inventory_.locations.at(own.id)};
    assignment.device.host = rank_.host;
    assignment.device.id = devices_.devices[*host_index].id;
    assignment.device.usable_memory_bytes /= sharing_rank_count;
    rank_.devices.push_back(assignment.device.id);
    rank_.shares_device =
        rank_.shares_device || (sharing_rank_count > 1 && own.kind != DeviceKind::cpu);
    assignments.emplace_back(assignment);
  }
  return assignments;
}

void RankInventory::record_inventory() {
  results::Json own = {{"rank", rank_}};
  if (rank_.local_rank == 0) {
    for (BackendInfo& backend : inventory_.backends) {
      backend.host = rank_.host;
    }
    own.update({{"host", whole_host_},
                {"backends", inventory_.backends},
                {"devices", devices_.devices},
                {"failures", failures_},
                {"absent", match_devices(selection_, devices_.devices).absent_ids}});
  }
  const std::vector<std::string> all = job_.get_world().gather(results::format_json_line(own));
  job_.update_results([&](Recorder& recorder) {
    results::Results& results = recorder.results;
    for (const std::string& text : all) {
      const results::Json other = results::Json::parse(text);
      results.ranks.push_back(other["rank"]);
      if (other.contains("host")) {
        results.hosts.push_back(other["host"]);
        append_from_json(results.backends, other["backends"]);
        append_from_json(results.devices, other["devices"]);
        append_from_json(recorder.probe_failures, other["failures"]);
        recorder.add_absent_devices(results.hosts.back().name,
                                    other["absent"].get<std::vector<std::string>>());
      }
    }
    std::set<std::string> logged_messages;
    for (const BackendInfo& backend : results.backends) {
      if (!backend.reason.empty() &&
          logged_messages.insert(format_backend_status(backend)).second) {
        log_message(std::format("on {}, {}", backend.host, format_backend_status(backend)));
      }
    }
    std::ranges::for_each(results::get_placement_warnings(results), log_message);
  });
}

}  // namespace flopworth::harness
