// Renders a purchase decision as terminal text.
#pragma once

#include <string>

#include "analysis/purchase/decision.hpp"
#include "analysis/purchase/input/study.hpp"

namespace flopworth::reports {

std::string render_decision_text(const analysis::Study& study, const analysis::Decision& decision);

}  // namespace flopworth::reports
