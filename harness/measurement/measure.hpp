// Takes one round of one measurement: sets it up, times it and validates its output.
#pragma once

#include <exception>

#include "backends/telemetry/sensors.hpp"
#include "harness/measurement/synchronizer.hpp"
#include "harness/planning/request.hpp"

namespace flopworth::harness {

// Returns make_result_row(request) with its samples, and only if their output is valid. Throws on
// any failure. Energy is measured only if `sensors` report power.
results::MeasurementResult measure_benchmark(
    backends::Device& device, const MeasurementRequest& request,
    SampleSynchronizer& synchronizer = get_local_synchronizer(),
    const backends::SensorReader& sensors = {});

// The status of a row whose measurement threw `error`.
results::Status classify_exception(const std::exception& error);

}  // namespace flopworth::harness
