// Matches the rows of several devices, so that a table can show one column per device.
#pragma once

#include <span>
#include <vector>

#include "common/work.hpp"
#include "results/device_results.hpp"
#include "results/named_results.hpp"

namespace flopworth::analysis {

struct DeviceColumn {
  const results::NamedResults* file;
  results::DeviceResults results;
};

// One case and variant on all devices.
struct MatchedRows {
  const results::MeasurementResult* first_row = nullptr;
  bool has_varying_size = false;
  std::vector<std::vector<const results::MeasurementResult*>> rows_by_device;
};

// In the order in which the cases first appear. Default sizes differ between devices, so rows
// match at any n, unless the benchmark is size-specific or a device has several sizes of it.
std::vector<MatchedRows> match_device_rows(std::span<const DeviceColumn> devices,
                                           std::span<const ProxyBenchmark> proxies);

}  // namespace flopworth::analysis
