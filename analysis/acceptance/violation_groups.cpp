#include "analysis/acceptance/violation_groups.hpp"

#include <format>
#include <map>
#include <ranges>
#include <string_view>
#include <tuple>

namespace flopworth::analysis {
namespace {

// A slow port belongs to its host, whichever peer revealed it.
std::string_view get_location_peer(const AcceptanceViolation& violation) {
  return violation.check == "slow_port" ? std::string_view() : violation.peer;
}

}  // namespace

std::string ViolationGroup::format_location() const {
  if (!get_location_peer(*worst).empty()) {
    return worst->host + " - " + worst->peer;
  }
  return worst->host.empty() ? "all"
                             : worst->host + (worst->device.empty() ? "" : " " + worst->device);
}

std::string ViolationGroup::format_detail() const {
  return count > 1 ? std::format("{} (and {} more)", worst->detail, count - 1) : worst->detail;
}

std::vector<ViolationGroup> group_violations(const Acceptance& acceptance) {
  using Text = std::string_view;
  std::map<std::tuple<bool, Text, Text, Text, Text>, ViolationGroup> groups;
  for (const AcceptanceViolation& violation : acceptance.violations) {
    ViolationGroup& group =
        groups[{!violation.is_fatal, violation.host, get_location_peer(violation), violation.device,
                violation.check}];
    if (++group.count == 1 || violation.ratio < group.worst->ratio) {
      group.worst = &violation;
    }
  }
  return groups | std::views::values | std::ranges::to<std::vector>();
}

}  // namespace flopworth::analysis
