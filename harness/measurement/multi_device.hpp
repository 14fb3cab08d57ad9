// Measures a benchmark that runs on several devices concurrently, and the fastest device alone.
#pragma once

#include "harness/planning/request.hpp"

namespace flopworth::harness {

// As measure_benchmark(). `first_device` is the row's device; the others are opened by their ids.
results::MeasurementResult measure_multi_device(backends::Device& first_device,
                                                const MeasurementRequest& request,
                                                const benchmarks::MultiDeviceFunctions& functions);

}  // namespace flopworth::harness
