// `flopworth burn`: a validated load on all devices of one host or of an MPI job.
#pragma once

#include "harness/planning/run_options.hpp"

namespace flopworth::cli {

ExitCode run_burn_command(const harness::BurnOptions& options);

}  // namespace flopworth::cli
