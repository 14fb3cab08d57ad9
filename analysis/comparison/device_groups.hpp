// Groups identical devices, so that a report does not grow with the number of nodes.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/work.hpp"
#include "results/device_results.hpp"
#include "results/named_results.hpp"

namespace flopworth::analysis {

// The number of groups that get their own charts and tables.
inline constexpr std::size_t max_detailed_groups = 12;

struct GroupedDevice {
  std::string name;  // "n001 cuda:0"
  const results::NamedResults* source;
  results::DeviceResults results;
};

struct DeviceMeasurement {
  const GroupedDevice* member;
  const results::MeasurementResult* row;

  results::MedianInterval get_metric() const;  // zeros if the row is not measured
};

// The rows of all devices of a group for one case, variant and size.
struct GroupMeasurement {
  const results::MeasurementResult* first_row;
  std::vector<DeviceMeasurement> measured;    // slowest first
  std::vector<DeviceMeasurement> unmeasured;  // failed, unsupported or imported

  // Medians over the measured rows that have the value.
  std::optional<double> compute_median_with_transfers() const;
  std::optional<double> compute_roofline_fraction() const;

  // These two require a measured row.
  double get_median() const;
  results::MedianInterval get_range()
      const;  // one device's 95% interval, or the extremes of several
};

// The measurement that represents a case across devices, whose default sizes differ.
struct BestMeasurement {
  std::string label;  // includes n where another n is another problem
  // The fastest variant, each taken at its largest size. Unmeasured only if all variants are.
  const GroupMeasurement* measurement;
};

// Devices with the same backend, name, compute units, memory and CPU coverage.
struct DeviceGroup {
  std::string name;   // "[2] NVIDIA A100, cuda"
  std::string title;  // `name`, with "(median of 4)" for several devices
  std::vector<const GroupedDevice*> members;

  // Set only in the detailed groups.
  std::vector<GroupMeasurement> measurements;
  std::vector<BestMeasurement> best_measurements;

  const DeviceInfo& get_device() const { return *members.front()->results.device; }
};

enum class GroupingScope { within_files, across_files };

// The devices of several results files. Its fields point at each other and into the results, which
// must outlive it.
class DeviceInventory {
 public:
  // `across_files` applies only if there would be more than max_detailed_groups groups without it.
  DeviceInventory(std::vector<results::NamedResults> files, GroupingScope scope,
                  std::span<const ProxyBenchmark> proxies);
  DeviceInventory(const DeviceInventory&) = delete;
  DeviceInventory& operator=(const DeviceInventory&) = delete;

  std::span<const DeviceGroup> get_detailed_groups() const;

  std::vector<results::NamedResults> sources;
  std::vector<GroupedDevice> members;  // the devices that have rows
  std::vector<DeviceGroup> groups;
};

// Whether rows of `benchmark` are comparable only at the same n.
bool is_size_specific(const std::string& benchmark, std::span<const ProxyBenchmark> proxies);

}  // namespace flopworth::analysis
