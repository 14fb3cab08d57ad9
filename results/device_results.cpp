#include "results/device_results.hpp"

#include <algorithm>
#include <format>
#include <map>
#include <string_view>
#include <utility>

namespace flopworth::results {

std::vector<DeviceResults> group_by_device(const Results& results) {
  std::map<std::string_view, const HostInfo*> hosts;
  for (const HostInfo& host : results.hosts) {
    hosts[host.name] = &host;
  }
  std::vector<DeviceResults> devices;
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> indices;
  for (const DeviceInfo& device : results.devices) {
    indices[{device.host, device.id}] = devices.size();
    devices.push_back({.host = hosts[device.host], .device = &device});
  }
  for (const MeasurementResult& row : results.rows) {
    if (const auto entry = indices.find({row.host, row.device});
        entry != indices.end() && !is_distributed(row)) {
      devices[entry->second].rows.push_back(&row);
    }
  }
  for (const DeviceSummary& summary : results.summaries) {
    if (const auto entry = indices.find({summary.host, summary.device}); entry != indices.end()) {
      devices[entry->second].summary = &summary;
    }
  }
  return devices;
}

double get_usable_core_count(const HostInfo& host) {
  const double usable = host.usable_cores > 0 ? host.usable_cores : host.cores;
  return host.cpu_quota > 0 ? std::min(host.cpu_quota, usable) : usable;
}

std::string describe_partial_coverage(const DeviceResults& device) {
  const HostInfo* host = device.host;
  if (device.device->kind != DeviceKind::cpu || host == nullptr ||
      get_usable_core_count(*host) >= host->cores) {
    return {};
  }
  return std::format("{:g} of the host's {} cores", get_usable_core_count(*host), host->cores);
}

}  // namespace flopworth::results
