// The worker's side of a burn: alternates the loads on one device, and reads its sensors.
#pragma once

#include <optional>
#include <vector>

#include "backends/telemetry/sensors.hpp"
#include "benchmarks/burn/loads.hpp"
#include "harness/measurement/burn_log.hpp"
#include "harness/measurement/stall_detector.hpp"

namespace flopworth::harness {

// The cases of `burn`. For `compute`, n is the matrix side; for `memory`, the count of 8-byte
// words.
inline constexpr std::string_view compute_case = "compute";
inline constexpr std::string_view memory_case = "memory";

class BurnWorker {
 public:
  // The last row of `planned` is the memory load.
  BurnWorker(backends::Device& device, std::vector<results::MeasurementResult> planned,
             backends::SensorReader sensors);

  // Runs each load once. The last tick reads back all of the memory. Throws on any failure.
  void run_tick(double seconds, bool is_last);

  BurnState get_state() const;

 private:
  std::vector<results::MeasurementResult> rows_;
  std::vector<benchmarks::burn::Load> loads_;
  std::vector<StallDetector> stall_detectors_;  // by load
  backends::SensorReader sensors_;
  std::optional<BurnLog> log_;
  std::uint64_t memory_iteration_count_ = 0;
};

}  // namespace flopworth::harness
