#include "cli/commands/burn.hpp"

#include "cli/common/measurement_output.hpp"
#include "harness/burn/burn_job.hpp"

namespace flopworth::cli {

ExitCode run_burn_command(const harness::BurnOptions& options) {
  return harness::run_burn_job(options, make_output_callbacks(options));
}

}  // namespace flopworth::cli
