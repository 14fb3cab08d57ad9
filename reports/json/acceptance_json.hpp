// Renders an acceptance test as flopworth.acceptance/1 JSON.
#pragma once

#include <string>

#include "analysis/acceptance/acceptance.hpp"

namespace flopworth::reports {

std::string render_acceptance_json(const analysis::Acceptance& acceptance);

}  // namespace flopworth::reports
