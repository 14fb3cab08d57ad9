// The summary of an acceptance test, shared by the text and the HTML renderer.
#pragma once

#include <string>

#include "analysis/acceptance/acceptance.hpp"

namespace flopworth::reports {

// "2 of 64 hosts failed: n017, n040."
std::string format_acceptance_verdict(const analysis::Acceptance& acceptance);

// How many results, devices and links were checked, and at what tolerance.
std::string format_acceptance_scope(const analysis::Acceptance& acceptance);

}  // namespace flopworth::reports
