// Reads a device's power, temperature, clocks and error counts, where available. It changes no
// setting.
#pragma once

#include <filesystem>
#include <functional>

#include "common/inventory.hpp"
#include "common/sensor_reading.hpp"

namespace flopworth::backends {

// An energy counter can wrap within minutes, so the reader must be called more often than that.
using SensorReader = std::function<SensorReading()>;

// `root` is the directory that contains sys/.
SensorReader open_sensors(const DeviceInfo& device, const std::filesystem::path& root = "/");

// Returns the reading of the host's power meter, or 0 if there is none.
double read_node_watts(const std::filesystem::path& root = "/");

// The sources that open_sensors() combines. The last is null if NVML does not find the device.
SensorReader open_cpu_sensors(const std::filesystem::path& root);
SensorReader open_hwmon_sensors(const DeviceInfo& device, const std::filesystem::path& root);
SensorReader open_nvml_sensors(const DeviceInfo& device);

}  // namespace flopworth::backends
