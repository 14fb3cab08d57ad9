// Accumulates one device's burn into a record of bounded size, without touching hardware.
#pragma once

#include <cstdint>
#include <vector>

#include "common/sensor_reading.hpp"
#include "results/results_json.hpp"

namespace flopworth::harness {

// One row for each load, with one sample for each point of the record's timeline.
struct BurnState {
  std::vector<results::MeasurementResult> rows;
  results::BurnRecord record;
};

void to_json(results::Json& json, const BurnState& state);
void from_json(const results::Json& json, BurnState& state);

// Up to about a second of a burn, in which each load ran once.
struct BurnTick {
  struct LoadInterval {
    double seconds = 0;
    std::uint64_t iteration_count = 0;
  };

  std::vector<LoadInterval> intervals;  // by load
  SensorReading reading;                // at its end
  double stalled_seconds = 0;           // part of the intervals' seconds
};

class BurnLog {
 public:
  // At this many points, adjacent points are merged, and later points cover twice the time.
  static constexpr std::size_t max_point_count = 96;

  // `before` is read just before the first tick.
  BurnLog(std::vector<results::MeasurementResult> loads, SensorReading before);

  // Throws WrongResult if the device reports a new uncorrectable ECC error.
  void add_tick(const BurnTick& tick);

  BurnState get_state() const;

 private:
  // Sums over consecutive ticks. Sensor readings are weighted by each tick's seconds.
  struct TickSum {
    std::uint64_t tick_count = 0;
    std::vector<BurnTick::LoadInterval> intervals;
    double seconds = 0, joules = 0, celsius = 0, clock_mhz = 0, memory_clock_mhz = 0;

    void operator+=(const TickSum& other);
  };

  std::vector<results::MeasurementResult> loads_;
  SensorReading initial_reading_, last_reading_;
  results::BurnRecord record_;
  std::vector<BurnTick> first_ticks_;  // unmerged, for the initial rate in `sag`
  std::vector<TickSum> tick_sums_;
  std::uint64_t ticks_per_point_ = 1;
};

}  // namespace flopworth::harness
