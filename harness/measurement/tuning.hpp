// Finds the fastest configuration of a portable kernel that validates, and caches the choice.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/planning/request.hpp"

namespace flopworth::harness {

// The configuration that `request` names, else the only one for the device, else the cached choice.
std::optional<benchmarks::KernelConfig> find_known_config(const MeasurementRequest& request,
                                                          const DeviceInfo& device);

struct TuningResult {
  benchmarks::KernelConfig config;
  std::vector<std::string> failure_notes;  // one for each configuration that failed
};

// Times each configuration that `bind` turns into a launch. The inputs must be on the device.
// Throws the last failure if no configuration passes `check`.
TuningResult tune_kernel(
    const MeasurementRequest& request, benchmarks::Workspace& workspace,
    const std::function<backends::LaunchFunction(const benchmarks::KernelConfig&)>& bind,
    const std::function<void()>& check);

// Devices with equal keys share a tuned configuration.
std::string get_device_model_key(const DeviceInfo& device);

}  // namespace flopworth::harness
