#include "reports/document/acceptance_sentences.hpp"

#include <format>
#include <string_view>
#include <vector>

#include "common/formatting.hpp"

namespace flopworth::reports {

std::string format_acceptance_verdict(const analysis::Acceptance& acceptance) {
  std::vector<std::string_view> failed_hosts;
  for (const auto& [name, host] : acceptance.hosts) {
    if (host.has_failed) {
      failed_hosts.push_back(name);
    }
  }
  const std::string hosts = format_count(acceptance.hosts.size(), "host");
  if (acceptance.has_passed()) {
    return hosts + " passed.";
  }
  return failed_hosts.empty()
             ? std::format("The delivery of {} failed as a whole.", hosts)
             : std::format("{} of {} failed: {}.",
                           format_integer(static_cast<double>(failed_hosts.size())), hosts,
                           format_truncated_list(failed_hosts));
}

std::string format_acceptance_scope(const analysis::Acceptance& acceptance) {
  std::size_t device_count = 0;
  for (const auto& [name, host] : acceptance.hosts) {
    device_count += host.devices.size();
  }
  return std::format(
      "Compared {} from {} with the reference, at a tolerance of {:g}%. {}",
      format_count(acceptance.compared_count, "result"), format_count(device_count, "device"),
      100 * acceptance.tolerance,
      acceptance.links.empty()
          ? "No network link was measured."
          : "Checked " + format_count(acceptance.links.size(), "network link result") + ".");
}

}  // namespace flopworth::reports
