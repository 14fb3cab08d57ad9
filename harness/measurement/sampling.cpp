#include "harness/measurement/sampling.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <utility>

#include "results/statistics.hpp"

namespace flopworth::harness {
namespace {

constexpr const char* device_counter = "device seconds";

// Enough to fill a sample with the shortest iteration, without overfilling a driver's queue.
constexpr std::uint64_t max_iteration_count = 1 << 18;

// A GPU lowers its clocks while the host prepares inputs, and takes a moment to raise them again.
constexpr double gpu_warm_up_seconds = 0.1;

struct ElapsedTime {
  double host_seconds;
  std::optional<double> device_seconds;
};

ElapsedTime time_iterations(backends::Device& device, const backends::LaunchFunction& launch,
                            std::uint64_t iteration_count, SampleSynchronizer& synchronizer) {
  synchronizer.wait_at_barrier();
  const Clock::time_point start = Clock::now();
  const std::optional<double> device_seconds = device.measure_device_seconds([&] {
    for (std::uint64_t i = 0; i < iteration_count; ++i) {
      launch();
    }
  });
  return {synchronizer.get_elapsed_seconds(start),
          synchronizer.is_measurement_shared() ? std::nullopt : device_seconds};
}

class SampleCollector final : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration) {
        continue;
      }
      const auto iteration_count = static_cast<double>(run.iterations);
      samples.host_seconds.push_back(run.real_accumulated_time / iteration_count);
      if (const auto found = run.counters.find(device_counter); found != run.counters.end()) {
        samples.device_seconds.push_back(found->second.value / iteration_count);
      }
    }
  }

  Samples samples;
};

}  // namespace

double time_first_launch(backends::Device& device, const backends::LaunchFunction& launch,
                         SampleSynchronizer& synchronizer) {
  return time_iterations(device, launch, 1, synchronizer).host_seconds;
}

std::uint64_t calibrate_iteration_count(backends::Device& device,
                                        const backends::LaunchFunction& launch,
                                        double sample_seconds, SampleSynchronizer& synchronizer) {
  std::uint64_t iteration_count = 1;
  bool has_converged = false;
  do {
    const double seconds =
        time_iterations(device, launch, iteration_count, synchronizer).host_seconds;
    if (!has_converged) {
      const double factor = std::min(10.0, sample_seconds / seconds);
      iteration_count = std::min(
          max_iteration_count,
          static_cast<std::uint64_t>(std::ceil(factor * static_cast<double>(iteration_count))));
      has_converged = factor < 2 || iteration_count == max_iteration_count;
    }
  } while (synchronizer.reduce_logical_or(!has_converged));
  return iteration_count;
}

Samples take_samples(backends::Device& device, const backends::LaunchFunction& launch,
                     std::uint64_t iteration_count, int sample_count,
                     SampleSynchronizer& synchronizer) {
  // The iteration count is fixed: with manual time, Google Benchmark would run a billion iterations
  // on a clock that reads zero. Exceptions must not propagate through the library.
  std::exception_ptr failure;
  const auto sample = [&](benchmark::State& state) {
    while (state.KeepRunningBatch(state.max_iterations)) {
      try {
        const ElapsedTime elapsed =
            failure ? ElapsedTime{}
                    : time_iterations(device, launch, iteration_count, synchronizer);
        state.SetIterationTime(elapsed.host_seconds);
        if (elapsed.device_seconds) {
          state.counters[device_counter] = *elapsed.device_seconds;
        }
      } catch (...) {
        failure = std::current_exception();
      }
    }
  };
  benchmark::ClearRegisteredBenchmarks();
  benchmark::RegisterBenchmark("iteration", sample)
      ->UseManualTime()
      ->Iterations(static_cast<benchmark::IterationCount>(iteration_count))
      ->Repetitions(sample_count)
      ->ReportAggregatesOnly(false);
  SampleCollector collector;
  benchmark::RunSpecifiedBenchmarks(&collector, "iteration");
  if (failure) {
    std::rethrow_exception(failure);
  }
  return std::move(collector.samples);
}

Samples take_samples_until_stable(backends::Device& device, const backends::LaunchFunction& launch,
                                  std::uint64_t iteration_count, double sample_seconds,
                                  SampleSynchronizer& synchronizer) {
  constexpr double max_interval_ratio = 1.25;
  constexpr double timeout_in_samples = 20;
  const auto deadline = Clock::now() + Seconds(timeout_in_samples * sample_seconds);
  Samples all;
  results::MedianInterval time;
  do {
    const Samples batch =
        take_samples(device, launch, iteration_count, results::min_sample_count, synchronizer);
    all.host_seconds.append_range(batch.host_seconds);
    all.device_seconds.append_range(batch.device_seconds);
    time = results::compute_median_interval(all.host_seconds);
  } while (synchronizer.reduce_logical_or(time.high > max_interval_ratio * time.low &&
                                          Clock::now() < deadline));
  return all;
}

Samples sample_launch(backends::Device& device, const backends::LaunchFunction& launch,
                      double sample_seconds, const std::function<void()>& poison,
                      SampleSynchronizer& synchronizer, Round round) {
  const double first_seconds = time_first_launch(device, launch, synchronizer);
  if (device.get_info().kind != DeviceKind::cpu) {
    calibrate_iteration_count(device, launch, gpu_warm_up_seconds, synchronizer);
  } else if (!synchronizer.reduce_logical_or(first_seconds <= sample_seconds)) {
    // An iteration this long needs no calibration, unless the time was spent compiling.
    const bool needs_fewer_samples =
        round == Round::later &&
        !synchronizer.reduce_logical_or(first_seconds <= 2 * sample_seconds);
    poison();
    Samples samples =
        needs_fewer_samples
            ? take_samples(device, launch, 1, results::min_sample_count / 2, synchronizer)
            : take_samples_until_stable(device, launch, 1, sample_seconds, synchronizer);
    if (!synchronizer.reduce_logical_or(std::ranges::min(samples.host_seconds) <=
                                        sample_seconds / 2)) {
      return samples;
    }
  }
  const std::uint64_t iteration_count =
      calibrate_iteration_count(device, launch, sample_seconds, synchronizer);
  poison();
  return take_samples_until_stable(device, launch, iteration_count, sample_seconds, synchronizer);
}

bool is_device_clock_consistent(const Samples& samples) {
  const std::size_t count = samples.host_seconds.size();
  if (samples.device_seconds.size() != count) {
    return false;
  }
  std::size_t close_count = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const double ratio = samples.device_seconds[i] / samples.host_seconds[i];
    if (!(ratio > 0.5) || ratio > 1.01) {
      return false;
    }
    close_count += ratio >= 0.97 ? 1 : 0;
  }
  return 2 * close_count > count;
}

}  // namespace flopworth::harness
