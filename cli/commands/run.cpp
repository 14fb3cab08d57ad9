#include "cli/commands/run.hpp"

#include "cli/common/measurement_output.hpp"
#include "harness/host_run.hpp"

namespace flopworth::cli {

ExitCode run_measure_command(const harness::RunOptions& options,
                             harness::RunOptionsParser parse_options) {
  const auto resume_state = options.resume.empty()
                                ? std::nullopt
                                : std::optional(harness::ResumeState(options, parse_options));
  return harness::measure_host(options, resume_state, make_output_callbacks(options));
}

}  // namespace flopworth::cli
