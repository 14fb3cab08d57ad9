// The node that every delivered host is compared with: the median of the reference's hosts.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "results/device_results.hpp"
#include "results/measurement_key.hpp"

namespace flopworth::analysis {

// A backend and a device kind.
using DeviceClass = std::pair<std::string, DeviceKind>;

inline DeviceClass get_device_class(const DeviceInfo& device) {
  return {device.backend, device.kind};
}

struct ReferenceDevice {
  const DeviceInfo* info = nullptr;
  std::vector<std::pair<results::MeasurementKey, const results::MeasurementResult*>> reference_rows;
};

// Points into the reference.
struct ReferenceNode {
  explicit ReferenceNode(const results::Results& reference);

  const HostInfo* host = nullptr;
  // Only classes with measured results. A device without any takes those of the first measured
  // device of its class, if that is the same model.
  std::map<DeviceClass, std::vector<ReferenceDevice>> devices;
};

}  // namespace flopworth::analysis
