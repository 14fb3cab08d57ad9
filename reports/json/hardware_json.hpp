// Renders catalogue parts and their projected rates as flopworth.hardware/1 JSON.
#pragma once

#include <span>
#include <string>

#include "analysis/hardware/part.hpp"
#include "common/work.hpp"
#include "results/results_json.hpp"

namespace flopworth::reports {

results::Json serialize_part(const analysis::Part& part);

std::string render_parts_json(std::span<const analysis::Part* const> parts,
                              std::span<const ProxyBenchmark> proxies);

}  // namespace flopworth::reports
