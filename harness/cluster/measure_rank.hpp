// Takes one rank's part in one round of a distributed benchmark: setup, timing and validation.
#pragma once

#include "benchmarks/cluster/cluster_benchmark.hpp"
#include "harness/cluster/phase.hpp"
#include "harness/planning/request.hpp"

namespace flopworth::harness {

// Returns `planned.row` with the group's samples and this rank's work, or with this rank's failure.
// A failure during communication is unrecoverable, and is thrown.
results::MeasurementResult measure_rank(const PhaseContext& context, MpiSynchronizer& synchronizer,
                                        const benchmarks::ClusterBenchmark& benchmark,
                                        benchmarks::BufferPath path,
                                        const PlannedMeasurement& planned);

}  // namespace flopworth::harness
