// Turns a selection into the list of single-host measurements, without touching hardware.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "harness/planning/request.hpp"
#include "harness/planning/selection.hpp"

namespace flopworth::harness {

std::vector<std::string> select_precisions(const benchmarks::Benchmark& benchmark,
                                           const Selection& selection);

// The portable variant, if `benchmark` has one, and the `libraries` that implement `operation`, as
// far as --variant selects them. An unavailable library is included only if --variant names it.
std::vector<LibraryInfo> select_variants(const benchmarks::Benchmark& benchmark,
                                         const std::string& operation,
                                         std::span<const LibraryInfo> libraries,
                                         const Selection& selection);

// Whether one worker can open several of the devices concurrently.
enum class PeerAccess { unavailable, available };

// A measurement that cannot run has the status `unsupported` and a reason. Throws BadInput if a
// benchmark's --n or --size fits none of the devices.
std::vector<PlannedMeasurement> make_plan(const Selection& selection, const HostInfo& host,
                                          std::span<const DeviceInfo> devices,
                                          PeerAccess peer_access = PeerAccess::available);

// The plan entry of a row that an earlier run stored. Throws BadInput.
PlannedMeasurement restore_planned_measurement(const results::MeasurementResult& row,
                                               const Selection& selection);

}  // namespace flopworth::harness
