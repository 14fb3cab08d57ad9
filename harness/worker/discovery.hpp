// Discovers this host's devices and libraries through worker processes.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "harness/worker/client.hpp"

namespace flopworth::harness {

struct DeviceLocation {
  DriverSelection drivers;
  std::size_t index = 0;
};

struct Inventory {
  HostInfo host;
  std::vector<BackendInfo> backends;
  std::vector<DeviceInfo> devices;
  std::map<std::string, DeviceLocation> locations;  // by device id
  // Drivers that crashed or hung, and installed devices and libraries that failed to open.
  std::vector<std::string> failures;
  bool has_open_error = false;  // a listed device failed to open
};

// Sub-devices share their parent's hardware, so they are discovered only on request.
enum class SubDevices { omitted, included };

Inventory discover_devices(std::span<const std::string> backends, Seconds timeout,
                           SubDevices sub_devices = SubDevices::omitted);

}  // namespace flopworth::harness
