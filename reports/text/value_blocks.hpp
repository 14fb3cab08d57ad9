// The performance-per-cost tables of the text and Markdown reports.
#pragma once

#include <vector>

#include "analysis/comparison/value_for_money.hpp"
#include "reports/document/document.hpp"

namespace flopworth::reports {

std::vector<Block> make_value_blocks(const analysis::ValueForMoney& value);

}  // namespace flopworth::reports
