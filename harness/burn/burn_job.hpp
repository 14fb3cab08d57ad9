// Runs a validated load on all devices of one host, or of every host of an MPI job.
#pragma once

#include "harness/output/recorder.hpp"

namespace flopworth::harness {

// Uses MPI only under a launcher. See ClusterJob::run() for the exit code.
ExitCode run_burn_job(const BurnOptions& options, const OutputCallbacks& callbacks);

}  // namespace flopworth::harness
