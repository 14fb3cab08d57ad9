// Renders a purchase decision as flopworth.decision/1 JSON.
#pragma once

#include <string>

#include "analysis/purchase/decision.hpp"
#include "analysis/purchase/input/study.hpp"

namespace flopworth::reports {

std::string render_decision_json(const analysis::Study& study, const analysis::Decision& decision);

}  // namespace flopworth::reports
