// Renders an acceptance test as terminal text and as JUnit XML.
#pragma once

#include <string>

#include "analysis/acceptance/acceptance.hpp"

namespace flopworth::reports {

std::string render_acceptance_text(const analysis::Acceptance& acceptance);

// Has a test case for the whole delivery, for each host and device, and for each failed link.
std::string render_acceptance_junit(const analysis::Acceptance& acceptance);

}  // namespace flopworth::reports
