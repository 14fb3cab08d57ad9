#include "analysis/comparison/device_comparison.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <string_view>
#include <tuple>
#include <utility>

#include "results/formatting.hpp"
#include "results/measurement_key.hpp"
#include "results/statistics.hpp"

namespace flopworth::analysis {
namespace {

using GpuIdentity = std::tuple<const results::NamedResults*, std::string_view, std::string_view>;

// A UUID identifies a GPU across files. A PCI address does so only within one file, since two
// vendors' files may have the same host name and address.
std::array<GpuIdentity, 2> get_gpu_identities(const GroupedDevice& member) {
  const DeviceInfo& device = *member.results.device;
  return {GpuIdentity(nullptr, device.host, device.uuid),
          GpuIdentity(member.source, device.host, device.pci_address)};
}

// Only the portable variant runs the same kernel source under both APIs.
bool is_api_comparable(const results::MeasurementResult& row) {
  return results::is_measured(row) && row.variant == "portable" && !row.in_cache;
}

using ApiRowKey =
    std::tuple<const GroupedDevice*, results::MeasurementKey, std::uint64_t, std::string_view>;

ApiRowKey make_api_row_key(const GroupedDevice* cuda_device,
                           const results::MeasurementResult& row) {
  return {cuda_device, results::get_measurement_key(row), row.n, row.unit};
}

std::map<ApiRowKey, double> collect_opencl_medians(const DeviceGroup& group,
                                                   const ApiPairs& pairs) {
  std::map<ApiRowKey, double> medians;
  for (const GroupedDevice* member : group.members) {
    if (const auto pair = pairs.find(member); pair != pairs.end()) {
      for (const results::MeasurementResult* row : pair->second->results.rows) {
        if (is_api_comparable(*row) && row->resident) {
          medians.try_emplace(make_api_row_key(member, *row), row->resident->metric.median);
        }
      }
    }
  }
  return medians;
}

}  // namespace

std::vector<SlowDevice> find_slow_devices(const DeviceGroup& group) {
  std::map<const GroupedDevice*, SlowDevice> worst_by_device;
  for (const GroupMeasurement& measurement : group.measurements) {
    if (measurement.measured.size() < 2 || measurement.first_row->in_cache) {
      continue;
    }
    const double median = measurement.get_median();
    for (const DeviceMeasurement& device : measurement.measured) {
      const SlowDevice candidate{
          &measurement, &device,
          results::to_speed(*device.row, device.get_metric().median / median)};
      SlowDevice& worst = worst_by_device.try_emplace(device.member, candidate).first->second;
      worst = std::ranges::min(worst, candidate, {}, &SlowDevice::relative_speed);
    }
  }
  auto devices =
      worst_by_device | std::views::values |
      std::views::filter([](const SlowDevice& slow) { return slow.relative_speed < 1; }) |
      std::ranges::to<std::vector>();
  std::ranges::stable_sort(devices, {}, &SlowDevice::relative_speed);
  return devices;
}

std::vector<FailureGroup> group_failures(const DeviceInventory& inventory) {
  std::map<std::pair<std::string_view, results::Status>, FailureGroup> groups;
  for (const GroupedDevice& member : inventory.members) {
    for (const results::MeasurementResult* row : member.results.rows) {
      if (results::is_failure(row->status)) {
        FailureGroup& group =
            groups.try_emplace({row->benchmark, row->status}, FailureGroup{row}).first->second;
        group.members.insert(&member);
        group.cases.insert(results::format_case_label(*row) + " " + row->variant);
        ++group.row_count;
      }
    }
  }
  return groups | std::views::values | std::ranges::to<std::vector>();
}

const GroupedDevice* find_host_cpu(const DeviceInventory& inventory, const GroupedDevice& member) {
  const auto cpu = std::ranges::find_if(inventory.members, [&](const GroupedDevice& other) {
    return other.source == member.source && other.results.device->backend == "cpu" &&
           other.results.device->host == member.results.device->host;
  });
  return cpu != inventory.members.end() ? &*cpu : nullptr;
}

ApiPairs find_api_pairs(const DeviceInventory& inventory) {
  std::map<GpuIdentity, const GroupedDevice*> opencl_devices;
  for (const GroupedDevice& member : inventory.members) {
    for (const GpuIdentity& identity : get_gpu_identities(member)) {
      if (member.results.device->backend == "opencl" && !std::get<2>(identity).empty()) {
        opencl_devices.try_emplace(identity, &member);
      }
    }
  }
  ApiPairs pairs;
  for (const GroupedDevice& member : inventory.members) {
    for (const GpuIdentity& identity : get_gpu_identities(member)) {
      const auto match = opencl_devices.find(identity);
      if (member.results.device->backend == "cuda" && match != opencl_devices.end() &&
          is_same_hardware(*member.results.device, *match->second->results.device) &&
          (!pairs.contains(&member) || match->second->source == member.source)) {
        pairs[&member] = match->second;
      }
    }
  }
  return pairs;
}

std::vector<ApiComparison> compare_apis(const DeviceGroup& group, const ApiPairs& pairs) {
  const std::map<ApiRowKey, double> opencl_medians = collect_opencl_medians(group, pairs);
  std::vector<ApiComparison> comparisons;
  for (const GroupMeasurement& measurement : group.measurements) {
    const results::MeasurementResult& row = *measurement.first_row;
    std::vector<double> cuda_values;
    std::vector<double> opencl_values;
    for (const DeviceMeasurement& device : measurement.measured) {
      const auto match = opencl_medians.find(make_api_row_key(device.member, row));
      if (is_api_comparable(*device.row) && match != opencl_medians.end()) {
        cuda_values.push_back(device.get_metric().median);
        opencl_values.push_back(match->second);
      }
    }
    if (!cuda_values.empty()) {
      const double cuda = results::compute_median(cuda_values);
      const double opencl = results::compute_median(opencl_values);
      comparisons.push_back(
          {&row, cuda_values.size(), cuda, opencl, results::to_speed(row, opencl / cuda)});
    }
  }
  return comparisons;
}

}  // namespace flopworth::analysis
