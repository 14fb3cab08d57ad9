// Compares the devices of an inventory: the slowest of a group, failures, and CUDA against OpenCL.
// All results point into the inventory.
#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "analysis/comparison/device_groups.hpp"

namespace flopworth::analysis {

struct SlowDevice {
  const GroupMeasurement* measurement;
  const DeviceMeasurement* device;
  double relative_speed;  // to the group's median
};

// Each device that is below the group's median, with its worst measurement. Slowest first.
std::vector<SlowDevice> find_slow_devices(const DeviceGroup& group);

// The failed rows of one benchmark and status, over all devices.
struct FailureGroup {
  const results::MeasurementResult* first_row;
  std::set<const GroupedDevice*> members;
  std::set<std::string> cases;
  std::size_t row_count = 0;
};

std::vector<FailureGroup> group_failures(const DeviceInventory& inventory);

// The CPU backend's device on the same host and in the same file, or null.
const GroupedDevice* find_host_cpu(const DeviceInventory& inventory, const GroupedDevice& member);

// Maps each CUDA device to the OpenCL device of the same physical GPU.
using ApiPairs = std::map<const GroupedDevice*, const GroupedDevice*>;

ApiPairs find_api_pairs(const DeviceInventory& inventory);

// One case and size of the portable kernel under both APIs.
struct ApiComparison {
  const results::MeasurementResult* row;
  std::size_t gpu_count;
  double cuda_median;
  double opencl_median;
  double relative_speed;  // of OpenCL to CUDA
};

std::vector<ApiComparison> compare_apis(const DeviceGroup& group, const ApiPairs& pairs);

}  // namespace flopworth::analysis
