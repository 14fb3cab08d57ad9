#include "reports/text/acceptance_text.hpp"

#include <algorithm>
#include <format>

#include "analysis/acceptance/violation_groups.hpp"
#include "common/formatting.hpp"
#include "reports/document/acceptance_sentences.hpp"

namespace flopworth::reports {

std::string render_acceptance_text(const analysis::Acceptance& acceptance) {
  std::string text = wrap_paragraph(format_acceptance_verdict(acceptance),
                                    acceptance.has_passed() ? "PASS  " : "FAIL  ") +
                     wrap_paragraph(format_acceptance_scope(acceptance), "      ");
  const std::vector<analysis::ViolationGroup> groups = analysis::group_violations(acceptance);
  for (std::size_t i = 0; i < std::min(groups.size(), max_printed_rows); ++i) {
    const analysis::AcceptanceViolation& worst = *groups[i].worst;
    if (i == 0 || worst.is_fatal != groups[i - 1].worst->is_fatal) {
      text += worst.is_fatal ? "\nFailures:\n" : "\nWarnings:\n";
    }
    // Not wrapped, so that grep prints the host together with its cause.
    text += "  " +
            truncate_line(std::format("{}: {}: {}", groups[i].format_location(), worst.check,
                                      groups[i].format_detail()),
                          1000) +
            "\n";
  }
  if (groups.size() > max_printed_rows) {
    text += std::format("  {} more are omitted; --output and --junit list all of them.\n",
                        groups.size() - max_printed_rows);
  }
  return text;
}

}  // namespace flopworth::reports
