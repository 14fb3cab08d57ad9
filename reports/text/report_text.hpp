// Renders a report as terminal text and as Markdown.
#pragma once

#include <span>
#include <string>

#include "analysis/comparison/report.hpp"
#include "common/work.hpp"

namespace flopworth::reports {

std::string render_report_text(const analysis::Report& report,
                               std::span<const ProxyBenchmark> proxies);
std::string render_report_markdown(const analysis::Report& report,
                                   std::span<const ProxyBenchmark> proxies);

}  // namespace flopworth::reports
