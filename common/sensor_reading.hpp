// Defines one sample of a device's sensors. Zero means "unavailable".
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>

namespace flopworth {

struct SensorReading {
  std::optional<double> joules;  // cumulative, from an arbitrary origin
  double watts = 0;              // only if there is no energy counter
  double celsius = 0;
  double clock_mhz = 0;
  double memory_clock_mhz = 0;
  unsigned link_width = 0;
  double link_gigatransfers = 0;    // the current rate per lane, in GT/s
  std::set<std::string> throttles;  // the active throttle reasons
  // Cumulative memory error counts.
  std::optional<std::uint64_t> corrected_errors, uncorrected_errors;
};

}  // namespace flopworth
