// Measures one host: discovers its devices, plans, and runs the plan through worker processes.
#pragma once

#include <optional>

#include "harness/output/recorder.hpp"
#include "harness/planning/resume.hpp"

namespace flopworth::harness {

// If `resume_state` is set, its options replace `given_options`. Throws BadInput.
ExitCode measure_host(const RunOptions& given_options,
                      const std::optional<ResumeState>& resume_state,
                      const OutputCallbacks& callbacks);

}  // namespace flopworth::harness
