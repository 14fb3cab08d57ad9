// Measures all the hosts and the network of an MPI job.
#pragma once

#include "harness/output/recorder.hpp"

namespace flopworth::harness {

// Every rank calls it. See ClusterJob::run() for the exit code.
ExitCode measure_cluster(const RunOptions& options, const OutputCallbacks& callbacks);

}  // namespace flopworth::harness
