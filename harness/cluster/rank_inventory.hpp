// Discovers the hosts and devices of a job's ranks, and assigns this rank its cores and devices.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/cluster/job.hpp"
#include "harness/cluster/placement.hpp"
#include "harness/worker/discovery.hpp"

namespace flopworth::harness {

enum class CorePolicy {
  partitioned,  // each rank gets its own cores
  pooled,       // a host's first rank may use the cores of all its ranks
};

// A device with its host-wide id, and with this rank's share of its memory.
struct DeviceAssignment {
  DeviceInfo device;
  DeviceLocation location;
};

class RankInventory {
 public:
  // Collective. It must run before anything reads the host topology or starts compute threads.
  RankInventory(ClusterJob& job, const Selection& selection, CorePolicy core_policy);

  // The host, with this rank's share of its memory.
  const HostInfo& get_host() const { return rank_host_; }
  const std::vector<DeviceInfo>& get_host_devices() const { return devices_.devices; }
  bool is_selected(const DeviceInfo& device) const;
  bool covers_all_cores() const { return whole_host_.usable_cores >= whole_host_.cores; }

  // Returns this rank's device in each round. `device_indices` refer to get_host_devices(), and all
  // the host's ranks must make the same calls. If `is_exclusive`, a device goes to its first rank
  // only.
  std::vector<std::optional<DeviceAssignment>> assign_rank_devices(
      const std::vector<std::size_t>& device_indices, bool is_exclusive = false);

  // Collective, after the assignments. Adds the hosts, devices and ranks to the results.
  void record_inventory();

 private:
  void assign_cores(CorePolicy core_policy);
  void merge_host_devices(CorePolicy core_policy);

  ClusterJob& job_;
  const Selection& selection_;
  Inventory inventory_;
  HostInfo rank_host_, whole_host_;
  std::vector<unsigned> all_processors_;  // of the host's ranks
  HostDevices devices_{{}};
  RankInfo rank_;
  std::vector<std::string> failures_;
};

}  // namespace flopworth::harness
