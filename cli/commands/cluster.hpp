// `flopworth cluster`: measures all the hosts of an MPI job.
#pragma once

#include "harness/planning/run_options.hpp"

namespace flopworth::cli {

ExitCode run_cluster_command(const harness::RunOptions& options);

}  // namespace flopworth::cli
