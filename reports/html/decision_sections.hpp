// The sections of the HTML page of `decide`.
#pragma once

#include <string>
#include <vector>

#include "analysis/purchase/decision.hpp"
#include "analysis/purchase/input/study.hpp"
#include "reports/document/document.hpp"

namespace flopworth::reports::html {

Section make_costs_section(const analysis::Study& study, const analysis::Decision& decision);
Section make_mix_section(const analysis::Study& study, const analysis::Decision& decision);
Section make_breakdown_section(const analysis::Study& study, const analysis::Decision& decision);
Section make_break_even_section(const analysis::Study& study, const analysis::Decision& decision);
Section make_workloads_section(const analysis::Study& study, const analysis::Decision& decision);
Section make_assumptions_section(const analysis::Study& study, const analysis::Decision& decision);
Section make_projection_section(const analysis::Decision& decision);
Section make_calculation_section(const analysis::Study& study, const analysis::Decision& decision);

// Has the weaker basis of the current and the new recommendation.
Cell make_flip_point_cell(const analysis::Study& study, const analysis::Decision& decision,
                          const analysis::FlipPoint& flip);

std::string format_cost_axis_title(
    const analysis::Study& study);  // "Cost per baseline hour, in USD"

// The indices of all options, cheapest first. Options without a cost come last.
inline std::vector<analysis::Choice> sort_options_by_cost(const analysis::Decision& decision) {
  std::vector<analysis::Choice> indices = decision.ranking;
  for (std::size_t index = 0; index < decision.options.size(); ++index) {
    if (!decision.options[index].cost) {
      indices.push_back(index);
    }
  }
  return indices;
}

// Returns `measured`, which has no label, for a choice without a cost.
inline analysis::Basis get_cost_basis(const analysis::Decision& decision, analysis::Choice choice) {
  return analysis::get_choice_cost(decision, choice).value_or(analysis::Estimate{}).basis;
}

}  // namespace flopworth::reports::html
