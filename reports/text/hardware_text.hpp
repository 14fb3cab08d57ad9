// Renders catalogue parts as terminal text.
#pragma once

#include <span>
#include <string>

#include "analysis/hardware/part.hpp"
#include "common/work.hpp"

namespace flopworth::reports {

// A table of the parts. For a single part, also its projected rates, note and sources.
std::string render_parts_text(std::span<const analysis::Part* const> parts,
                              std::span<const ProxyBenchmark> proxies);

}  // namespace flopworth::reports
