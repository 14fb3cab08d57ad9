#include "harness/measurement/energy.hpp"

#include <vector>

#include "harness/measurement/sampling.hpp"
#include "results/statistics.hpp"

namespace flopworth::harness {

bool has_power_reading(const SensorReading& reading) { return reading.joules || reading.watts > 0; }

std::optional<results::Energy> measure_energy(backends::Device& device,
                                              const backends::LaunchFunction& launch,
                                              const results::MeasurementResult& row,
                                              const backends::SensorReader& sensors,
                                              double seconds) {
  struct CounterSample {
    double seconds, joules;
  };
  // An energy counter updates as rarely as every 0.1 s, so only the times of its updates are used.
  // The first update is skipped, because it includes time before the start.
  std::vector<CounterSample> updates;
  std::vector<double> late_watts;  // a power reading may average the last second
  std::vector<double> clocks_mhz;
  std::optional<double> joules = sensors().joules;
  const std::uint64_t iteration_count = calibrate_iteration_count(device, launch, seconds / 50);
  const Clock::time_point start = Clock::now();

  std::uint64_t batch_count = 0;
  for (; batch_count < 3 || get_seconds_since(start) < (joules ? seconds : 2 * seconds);
       ++batch_count) {
    for (std::uint64_t i = 0; i < iteration_count; ++i) {
      launch();
    }
    device.flush();
    const SensorReading reading = sensors();  // while the device is busy
    clocks_mhz.push_back(reading.clock_mhz);
    if (reading.joules && reading.joules != joules) {
      updates.push_back({get_seconds_since(start), *reading.joules});
      joules = reading.joules;
    } else if (reading.watts > 0 && get_seconds_since(start) > seconds) {
      late_watts.push_back(reading.watts);
    }
    device.synchronize();
  }
  const double rate = get_work_in_unit(row.unit, row.work) *
                      static_cast<double>(batch_count * iteration_count) / get_seconds_since(start);

  double watts = late_watts.empty() ? 0 : results::compute_median(late_watts);
  if (updates.size() >= 3) {
    watts =
        (updates.back().joules - updates[1].joules) / (updates.back().seconds - updates[1].seconds);
  }
  return watts > 0 && rate > 0 ? std::optional(results::Energy{watts, rate / watts,
                                                               results::compute_median(clocks_mhz)})
                               : std::nullopt;
}

}  // namespace flopworth::harness
