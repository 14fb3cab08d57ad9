// The HTML pages of `decide`, `report` and `accept`. Each is one self-contained file.
#pragma once

#include <span>
#include <string>

#include "analysis/acceptance/acceptance.hpp"
#include "analysis/comparison/report.hpp"
#include "analysis/purchase/decision.hpp"
#include "analysis/purchase/input/study.hpp"
#include "results/results_cache.hpp"

namespace flopworth::reports::html {

// `files` is the cache with which `decision` was made.
std::string render_decision_page(const analysis::Study& study, const analysis::Decision& decision,
                                 results::ResultsCache& files,
                                 std::span<const ProxyBenchmark> proxies);

std::string render_report_page(const analysis::Report& report,
                               std::span<const ProxyBenchmark> proxies);

std::string render_acceptance_page(const analysis::Acceptance& acceptance);

}  // namespace flopworth::reports::html
