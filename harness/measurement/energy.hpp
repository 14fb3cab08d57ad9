// Measures a device's power while it repeats a launch.
#pragma once

#include <optional>

#include "backends/interface/device.hpp"
#include "backends/telemetry/sensors.hpp"
#include "results/results.hpp"

namespace flopworth::harness {

bool has_power_reading(const SensorReading& reading);

// Repeats `launch` for about `seconds`. `row` gives its work. Returns nullopt if the sensors report
// no power or their energy counter does not advance.
std::optional<results::Energy> measure_energy(backends::Device& device,
                                              const backends::LaunchFunction& launch,
                                              const results::MeasurementResult& row,
                                              const backends::SensorReader& sensors,
                                              double seconds);

}  // namespace flopworth::harness
