// Groups the rows of a results file by device.
#pragma once

#include <string>
#include <vector>

#include "results/results.hpp"

namespace flopworth::results {

// Points into a Results, which must outlive it.
struct DeviceResults {
  const HostInfo* host = nullptr;  // null where the file does not list it
  const DeviceInfo* device = nullptr;
  const DeviceSummary* summary = nullptr;  // may be null
  std::vector<const MeasurementResult*> rows;
};

// In the order of `results.devices`. Distributed rows are excluded.
std::vector<DeviceResults> group_by_device(const Results& results);

// The cores that a run could use, within its affinity mask and its quota.
double get_usable_core_count(const HostInfo& host);

// "4 of the host's 64 cores" for a CPU that was measured on part of its host, otherwise "".
std::string describe_partial_coverage(const DeviceResults& device);

}  // namespace flopworth::results
