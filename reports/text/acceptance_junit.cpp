// Renders an acceptance test as JUnit XML.

#include <format>
#include <kainjow/mustache.hpp>
#include <map>

#include "analysis/acceptance/violation_groups.hpp"
#include "common/formatting.hpp"
#include "reports/text/acceptance_text.hpp"

namespace flopworth::reports {
namespace {

struct TestCase {
  std::string message;  // of its first failure
  std::string failures, warnings;
};

std::string escape_xml(std::string_view text) {
  return kainjow::mustache::html_escape(make_printable(text));
}

}  // namespace

std::string render_acceptance_junit(const analysis::Acceptance& acceptance) {
  std::map<std::pair<std::string, std::string>, TestCase> cases{{{"delivery", "all"}, {}}};
  for (const auto& [name, host] : acceptance.hosts) {
    cases[{name, name}];
    for (const std::string& device : host.devices) {
      cases[{name, std::format("{} {}", name, device)}];
    }
  }
  std::size_t failed_count = 0;
  for (const analysis::AcceptanceViolation& violation : acceptance.violations) {
    TestCase& test_case = cases[{violation.host.empty() ? "delivery" : violation.host,
                                 analysis::ViolationGroup{&violation}.format_location()}];
    const std::string line = escape_xml(violation.check + ": " + violation.detail);
    if (violation.is_fatal && test_case.message.empty()) {
      test_case.message = line;
      ++failed_count;
    }
    (violation.is_fatal ? test_case.failures : test_case.warnings) += line + "\n";
  }
  std::string text = std::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="{0}" failures="{1}">
<testsuite name="flopworth accept" tests="{0}" failures="{1}" errors="0">
)",
                                 cases.size(), failed_count);
  for (const auto& [name, test_case] : cases) {
    text += std::format(R"(<testcase classname="{}" name="{}">)", escape_xml(name.first),
                        escape_xml(name.second));
    if (!test_case.failures.empty()) {
      text += std::format(R"(<failure message="{}">{}</failure>)", test_case.message,
                          test_case.failures);
    }
    text += test_case.warnings.empty() ? "" : "<system-out>" + test_case.warnings + "</system-out>";
    text += "</testcase>\n";
  }
  return text + "</testsuite>\n</testsuites>\n";
}

}  // namespace flopworth::reports
