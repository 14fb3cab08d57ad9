#include "reports/json/acceptance_json.hpp"

#include <format>
#include <utility>
#include <vector>

#include "common/join_and_release.hpp"
#include "results/json_values.hpp"

namespace flopworth::reports {
namespace {

std::string serialize_violation(const analysis::AcceptanceViolation& violation) {
  return results::format_json_line({{"check", violation.check},
                                    {"host", results::to_json_or_null(violation.host)},
                                    {"device", results::to_json_or_null(violation.device)},
                                    {"peer", results::to_json_or_null(violation.peer)},
                                    {"ratio", results::to_json_or_null(violation.ratio)},
                                    {"detail", violation.detail}});
}

}  // namespace

std::string render_acceptance_json(const analysis::Acceptance& acceptance) {
  std::vector<std::string> hosts;
  hosts.reserve(acceptance.hosts.size());
  for (const auto& [name, host] : acceptance.hosts) {
    hosts.push_back(
        results::format_json_line({{"name", name},
                                   {"passed", !host.has_failed},
                                   {"worst_ratio", results::to_json_or_null(host.worst_ratio)}}));
  }
  std::vector<std::string> failures;
  std::vector<std::string> warnings;
  for (const analysis::AcceptanceViolation& violation : acceptance.violations) {
    (violation.is_fatal ? failures : warnings).push_back(serialize_violation(violation));
  }
  std::string text =
      std::format(R"({{"schema":"flopworth.acceptance/1","passed":{},"tolerance":{},"figures":{},)",
                  acceptance.has_passed(), acceptance.tolerance, acceptance.compared_count);
  text = join_and_release(text + "\n\"failures\":[\n", std::move(failures), ",\n",
                          "],\n\"warnings\":[\n");
  text = join_and_release(std::move(text), std::move(warnings), ",\n", "],\n\"hosts\":[\n");
  return join_and_release(std::move(text), std::move(hosts), ",\n", "]}\n");
}

}  // namespace flopworth::reports
