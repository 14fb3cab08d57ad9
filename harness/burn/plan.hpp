// Plans the devices and the loads of a burn, without touching hardware.
#pragma once

#include <span>
#include <vector>

#include "harness/planning/selection.hpp"
#include "results/results.hpp"

namespace flopworth::harness {

// Returns one of `device_indices` for each physical device, preferring its vendor's backend.
std::vector<std::size_t> select_distinct_hardware(std::span<const DeviceInfo> devices,
                                                  std::vector<std::size_t> device_indices);

// Returns the loads of `device`, which is one of `loaded_devices`, within `memory_fraction` of its
// free memory.
std::vector<results::MeasurementResult> plan_burn(const Selection& selection, const HostInfo& host,
                                                  const DeviceInfo& device,
                                                  std::span<const DeviceInfo> loaded_devices,
                                                  double memory_fraction);

}  // namespace flopworth::harness
