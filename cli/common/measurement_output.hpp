// The output checks and the printing that `run`, `cluster` and `burn` pass to the harness.
#pragma once

#include "harness/output/recorder.hpp"

namespace flopworth::cli {

harness::OutputCallbacks make_output_callbacks(const harness::RunOptions& options);

}  // namespace flopworth::cli
