#include "analysis/acceptance/reference_node.hpp"

#include <algorithm>
#include <ranges>

#include "analysis/acceptance/matching.hpp"

namespace flopworth::analysis {
namespace {

// For an even count, the higher of the middle two.
template <typename Item>
Item select_median(std::vector<Item> items, const auto& get_rank) {
  const auto position = items.begin() + std::ssize(items) / 2;
  std::ranges::nth_element(items, position, {}, get_rank);
  return *position;
}

// `peers` are the devices in one slot of the reference's hosts.
ReferenceDevice make_reference_device(const std::vector<const results::DeviceResults*>& peers) {
  std::map<std::pair<results::MeasurementKey, std::uint64_t>,
           std::vector<const results::MeasurementResult*>>
      rows;
  for (const results::DeviceResults* device : peers) {
    for (const results::MeasurementResult* row : device->rows) {
      if (results::is_measured(*row)) {
        rows[{results::get_measurement_key(*row), get_grouping_size(*row)}].push_back(row);
      }
    }
  }
  ReferenceDevice reference_device{select_median(peers, [](const results::DeviceResults* item) {
                                     return item->device->link_width;
                                   })->device};
  for (const auto& [key, matches] : rows) {
    reference_device.reference_rows.emplace_back(
        key.first, select_median(matches, [](const results::MeasurementResult* row) {
          return results::get_median_speed(*row);
        }));
  }
  return reference_device;
}

}  // namespace

ReferenceNode::ReferenceNode(const results::Results& reference) {
  const std::vector hosts(
      std::from_range,
      reference.hosts | std::views::transform([](const HostInfo& info) { return &info; }));
  host = hosts.empty() ? nullptr : select_median(hosts, &HostInfo::memory_bytes);

  const std::vector<results::DeviceResults> all_devices = results::group_by_device(reference);
  std::map<std::pair<std::string_view, DeviceClass>, std::size_t> counts;
  std::map<DeviceClass, std::vector<std::vector<const results::DeviceResults*>>> by_slot;
  for (const results::DeviceResults& device : all_devices) {
    const DeviceClass device_class = get_device_class(*device.device);
    const std::size_t slot = counts[{device.device->host, device_class}]++;
    by_slot[device_class].resize(std::max(by_slot[device_class].size(), slot + 1));
    by_slot[device_class][slot].push_back(&device);
  }
  for (const auto& [device_class, slots] : by_slot) {
    std::vector<ReferenceDevice> reference_devices;
    for (const std::vector<const results::DeviceResults*>& peers : slots) {
      if (2 * peers.size() >= slots.front().size()) {
        reference_devices.push_back(make_reference_device(peers));
      }
    }
    const auto measured = std::ranges::find_if(
        reference_devices, [](const auto& item) { return !item.reference_rows.empty(); });
    if (measured == reference_devices.end()) {
      continue;
    }
    for (ReferenceDevice& reference_device : reference_devices) {
      if (reference_device.reference_rows.empty() &&
          reference_device.info->name == measured->info->name) {
        reference_device.reference_rows = measured->reference_rows;
      }
    }
    devices[device_class] = std::move(reference_devices);
  }
}

}  // namespace flopworth::analysis
