// Groups acceptance violations by location and check, so that a report has one line for each.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "analysis/acceptance/acceptance.hpp"

namespace flopworth::analysis {

// The violations of one check on one host, device or link.
struct ViolationGroup {
  const AcceptanceViolation* worst = nullptr;
  std::size_t count = 0;

  std::string format_location() const;  // "n001 cuda:0", "n001 - n002", or "all"
  std::string format_detail() const;    // the worst violation, and the number of others
};

// Failures first, then by host.
std::vector<ViolationGroup> group_violations(const Acceptance& acceptance);

}  // namespace flopworth::analysis
