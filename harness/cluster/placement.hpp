// Assigns cores and devices to a host's ranks, and pairs hosts, without touching hardware.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "common/inventory.hpp"

namespace flopworth::harness {

// Returns the cores of rank `index` among `rank_count` ranks with the same `cores`. The partitions
// are equal, since the slowest rank limits all. With more ranks than cores, ranks share a core.
std::vector<unsigned> partition_cores(std::span<const unsigned> cores, std::size_t rank_count,
                                      std::size_t index);

// The union of the devices of a host's ranks. A launcher may show each rank only its own GPU, which
// every rank then numbers 0.
struct HostDevices {
  // `visible_devices` is by rank. Devices are identified by UUID, else by PCI address, else by id.
  explicit HostDevices(const std::vector<std::vector<DeviceInfo>>& visible_devices);

  std::vector<DeviceInfo> devices;  // numbered for the whole host
  // For each rank, the indices in `devices` of its visible devices.
  std::vector<std::vector<std::size_t>> host_indices;
};

// Each rank's device in one round, as an index into HostDevices::devices.
using AssignmentRound = std::vector<std::optional<std::size_t>>;

// In the first round each rank gets the least used of the `device_indices` that it sees: its local
// rank modulo their count, if all ranks see all. Later rounds assign the remaining devices.
std::vector<AssignmentRound> assign_devices(const HostDevices& host,
                                            const std::vector<std::size_t>& device_indices);

// A round-robin schedule of all pairs of hosts. No host appears twice in a round.
std::size_t count_pairing_rounds(std::size_t host_count);
std::vector<std::pair<std::size_t, std::size_t>> get_round_pairs(std::size_t host_count,
                                                                 std::size_t round);

}  // namespace flopworth::harness
