// `flopworth run`: measures this host.
#pragma once

#include "harness/planning/resume.hpp"

namespace flopworth::cli {

// `parse_options` reads the command lines that a --resume file records.
ExitCode run_measure_command(const harness::RunOptions& options,
                             harness::RunOptionsParser parse_options);

}  // namespace flopworth::cli
