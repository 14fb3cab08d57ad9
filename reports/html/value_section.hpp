// The report section on performance per cost.
#pragma once

#include "analysis/comparison/value_for_money.hpp"
#include "reports/document/document.hpp"

namespace flopworth::reports::html {

// For the page's summary. Has no items unless both GPU and CPU rates are priced.
Block make_value_summary_block(const analysis::ValueForMoney& value);

Section make_value_section(const analysis::ValueForMoney& value);

}  // namespace flopworth::reports::html
