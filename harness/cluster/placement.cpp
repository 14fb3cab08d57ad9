#include "harness/cluster/placement.hpp"

#include <algorithm>
#include <map>

namespace flopworth::harness {
namespace {

std::string get_hardware_identity(const DeviceInfo& device) {
  const std::string& address = device.pci_address.empty() ? device.id : device.pci_address;
  return device.backend + " " + (device.uuid.empty() ? address : device.uuid);
}

}  // namespace

std::vector<unsigned> partition_cores(std::span<const unsigned> cores, std::size_t rank_count,
                                      std::size_t index) {
  const std::span<const unsigned> partition = cores.subspan(
      rank_count > cores.size() ? index % cores.size() : index * cores.size() / rank_count,
      std::max<std::size_t>(1, cores.size() / rank_count));
  return {partition.begin(), partition.end()};
}

HostDevices::HostDevices(const std::vector<std::vector<DeviceInfo>>& visible_devices) {
  std::map<std::pair<std::string, int>, std::size_t> indices;
  std::map<std::string, int> next_numbers;  // by backend
  for (const std::vector<DeviceInfo>& rank_devices : visible_devices) {
    host_indices.emplace_back();
    // Two drivers, or two partitions of one card, may share an address.
    std::map<std::string, int> duplicate_counts;
    for (const DeviceInfo& device : rank_devices) {
      const std::string identity = get_hardware_identity(device);
      const auto [entry, is_new] =
          indices.try_emplace({identity, duplicate_counts[identity]++}, devices.size());
      if (is_new) {
        // A device keeps its number if that is free, so a device that failed to open leaves a gap.
        int& number = next_numbers[device.backend];
        number = std::max(number, std::stoi(device.id.substr(device.backend.size() + 1)));
        devices.emplace_back(device).id = device.backend + ":" + std::to_string(number++);
      }
      host_indices.back().push_back(entry->second);
    }
  }
}

std::vector<AssignmentRound> assign_devices(const HostDevices& host,
                                            const std::vector<std::size_t>& device_indices) {
  std::map<std::size_t, int> use_counts;
  for (const std::size_t device : device_indices) {
    use_counts[device] = 0;
  }
  std::vector<AssignmentRound> rounds;
  while (std::ranges::any_of(use_counts, [](const auto& use) { return use.second == 0; })) {
    AssignmentRound round;
    for (std::vector<std::size_t> choices : host.host_indices) {
      std::erase_if(choices, [&](std::size_t device) {
        return !use_counts.contains(device) || (!rounds.empty() && use_counts[device] > 0);
      });
      if (choices.empty()) {
        round.emplace_back();
        continue;
      }
      const std::size_t choice =
          std::ranges::min(choices, {}, [&](std::size_t device) { return use_counts[device]; });
      ++use_counts[choice];
      round.emplace_back(choice);
    }
    rounds.push_back(round);
  }
  return rounds;
}

std::size_t count_pairing_rounds(std::size_t host_count) {
  return host_count < 2 ? 0 : (host_count - 1) | 1;
}

// Two hosts are paired if their indices sum to `round` modulo an odd number. The one host left over
// is paired with the last host if `host_count` is even.
std::vector<std::pair<std::size_t, std::size_t>> get_round_pairs(std::size_t host_count,
                                                                 std::size_t round) {
  const std::size_t modulus = count_pairing_rounds(host_count);
  std::vector<std::pair<std::size_t, std::size_t>> pairs;
  for (std::size_t first = 0; first < modulus; ++first) {
    const std::size_t second = (round + modulus - first) % modulus;
    if (second > first || (second == first && modulus < host_count)) {
      pairs.emplace_back(first, second == first ? modulus : second);
    }
  }
  return pairs;
}

}  // namespace flopworth::harness
