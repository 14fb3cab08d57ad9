#include "cli/commands/cluster.hpp"

#include "cli/common/measurement_output.hpp"
#include "harness/cluster/cluster_run.hpp"

namespace flopworth::cli {

ExitCode run_cluster_command(const harness::RunOptions& options) {
  return harness::measure_cluster(options, make_output_callbacks(options));
}

}  // namespace flopworth::cli
