// Times iterations of a launch function on a device, with Google Benchmark as the loop.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "backends/interface/device.hpp"
#include "harness/measurement/synchronizer.hpp"
#include "harness/planning/request.hpp"

namespace flopworth::harness {

// Each value is the time of one iteration.
struct Samples {
  std::vector<double> host_seconds;
  std::vector<double> device_seconds;  // empty if the device has no clock
};

// Runs the first iteration, in which some drivers finish compiling, and returns its seconds.
double time_first_launch(backends::Device& device, const backends::LaunchFunction& launch,
                         SampleSynchronizer& synchronizer = get_local_synchronizer());

// Returns the iteration count that fills `sample_seconds`, searching upward from 1. This also warms
// up the device.
std::uint64_t calibrate_iteration_count(
    backends::Device& device, const backends::LaunchFunction& launch, double sample_seconds,
    SampleSynchronizer& synchronizer = get_local_synchronizer());

// Each sample enqueues `iteration_count` iterations and waits for the last.
Samples take_samples(backends::Device& device, const backends::LaunchFunction& launch,
                     std::uint64_t iteration_count, int sample_count,
                     SampleSynchronizer& synchronizer = get_local_synchronizer());

// Takes min_sample_count samples, and more while their confidence interval is wide and a timeout
// has not expired. A disturbance that lasts a few samples would otherwise shift the median.
Samples take_samples_until_stable(backends::Device& device, const backends::LaunchFunction& launch,
                                  std::uint64_t iteration_count, double sample_seconds,
                                  SampleSynchronizer& synchronizer = get_local_synchronizer());

// Warms up, calibrates and samples. `poison` runs after the warm-up, so that validation sees only
// what the timed iterations wrote.
Samples sample_launch(backends::Device& device, const backends::LaunchFunction& launch,
                      double sample_seconds, const std::function<void()>& poison,
                      SampleSynchronizer& synchronizer = get_local_synchronizer(),
                      Round round = Round::first);

// Whether the device times are positive, at most 1% above the host times, and mostly within 3% of
// them. They omit only the launch and wait overhead, which is small relative to a sample.
bool is_device_clock_consistent(const Samples& samples);

}  // namespace flopworth::harness
