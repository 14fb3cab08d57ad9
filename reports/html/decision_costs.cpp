// The sections on the cost of each choice, the best mix and the cost breakdown.

#include <algorithm>
#include <format>
#include <ranges>
#include <utility>

#include "analysis/purchase/cost_breakdown.hpp"
#include "reports/document/decision_format.hpp"
#include "reports/document/decision_sentences.hpp"
#include "reports/html/decision_sections.hpp"
#include "results/formatting.hpp"

namespace flopworth::reports::html {
namespace {

Cell make_estimate_cell(const std::optional<analysis::Estimate>& estimate,
                        const std::string& unit = "") {
  if (!estimate) {
    return "-";
  }
  return {format_significant(estimate->value) + unit,
          estimate->low == estimate->high ? "" : format_estimate_range(*estimate), estimate->basis};
}

std::string format_choice_label(const analysis::Study& study, const analysis::Decision& decision,
                                analysis::Choice choice) {
  if (choice == analysis::mix_choice) {
    return "mixed fleet";
  }
  const analysis::Quote& quote = study.quotes.rows[choice];
  const char* kind = quote.upgraded_index ? " (upgrade)" : "";
  return analysis::get_choice_name(decision, choice) + (quote.price_per_hour ? " (rented)" : kind);
}

std::vector<Cell> make_cost_row(const analysis::Study& study, const analysis::Decision& decision,
                                analysis::Choice choice) {
  std::vector<Cell> cells{format_choice_label(study, decision, choice),
                          make_estimate_cell(analysis::get_choice_cost(decision, choice))};
  if (choice == analysis::mix_choice) {
    cells.insert(cells.end(), {"", "",
                               format_integer(static_cast<double>(
                                   count_mix_nodes(decision.mix.value_or(analysis::Mix{}))))});
    return cells;
  }
  const analysis::OptionEvaluation& option = decision.options[choice];
  cells.front().detail = option.reason;
  cells.push_back(make_estimate_cell(option.performance.speedup, "×"));
  if (option.fleet) {
    cells.insert(cells.end(), {format_integer(option.fleet->node_cost.get_total()),
                               format_integer(static_cast<double>(option.fleet->node_count)),
                               option.fleet->limited_by});
  }
  return cells;
}

Block make_workload_assignment_block(const analysis::Study& study,
                                     const analysis::Decision& decision, const analysis::Mix& mix) {
  Block block{
      .heading = "Workload assignment", .collapsed_label = "Table", .table = {{{"Workload"}}}};
  BarChart chart{.axis_title = "% of the workload", .is_stacked = true};
  for (const analysis::MixPart& part : mix.parts) {
    chart.series.push_back(std::format("{} × {}", part.node_count,
                                       analysis::get_choice_name(decision, part.option_index)));
    block.table.columns.push_back({chart.series.back(), true});
  }
  for (std::size_t workload_index = 0; workload_index < study.workloads.size(); ++workload_index) {
    BarGroup& group = chart.groups.emplace_back(BarGroup{study.workloads[workload_index].name});
    std::vector<Cell>& cells = block.table.rows.emplace_back(1, group.label);
    for (const analysis::MixPart& part : mix.parts) {
      const double fraction = part.workload_fractions[workload_index];
      group.bars.emplace_back(Bar{analysis::make_exact_estimate(100 * fraction, mix.cost.basis)});
      cells.push_back(fraction > 0 ? Cell(format_percent(fraction), "", mix.cost.basis) : Cell());
    }
  }
  block.chart = std::move(chart);
  return block;
}

}  // namespace

std::string format_cost_axis_title(const analysis::Study& study) {
  const std::string& currency = study.site.currency;
  return "Cost per baseline hour" + (currency.empty() ? "" : ", in " + currency);
}

Section make_costs_section(const analysis::Study& study, const analysis::Decision& decision) {
  Block block{.table = {{{"Option"},
                         {format_cost_axis_title(study), true},
                         {"Node speedup over the baseline", true},
                         {std::format("Node TCO over {:g} years", study.site.lifetime_years), true},
                         {"Nodes", true},
                         {"Limited by"}}}};
  BarChart chart{.axis_title = format_cost_axis_title(study)};
  for (const analysis::Choice choice : analysis::list_choices_by_cost(decision)) {
    const analysis::Estimate cost =
        analysis::get_choice_cost(decision, choice).value_or(analysis::Estimate{});
    chart.groups.push_back(
        {format_choice_label(study, decision, choice),
         {Bar{cost, format_significant(cost.value)}},
         decision.confidence == analysis::Confidence::clear && choice == decision.recommendation});
    block.table.rows.push_back(make_cost_row(study, decision, choice));
  }
  for (std::size_t option_index = 0; option_index < decision.options.size(); ++option_index) {
    if (!decision.options[option_index].cost) {
      block.table.rows.push_back(make_cost_row(study, decision, option_index));
    }
    if (const std::string remark = describe_option(study, decision, option_index);
        !remark.empty()) {
      block.items.emplace_back(remark, "", get_cost_basis(decision, option_index));
    }
  }
  block.chart = std::move(chart);
  if (!decision.missing_data.empty()) {
    block.text = "This ranking is incomplete: an option with missing data may be the cheapest.";
  }
  return {"costs",
          "Cost per unit of work",
          describe_assumptions(study).front() +
              " Lower is better. A range runs from all of an option's timings at their best to all "
              "at their worst; it does not cover uncertainty in prices.",
          {std::move(block)}};
}

Section make_mix_section(const analysis::Study& study, const analysis::Decision& decision) {
  Section section{"mix", "Best mixed fleet"};
  const std::vector<std::string> sentences = describe_mix(study, decision);
  if (sentences.empty()) {
    return section;
  }
  section.blocks.push_back({.items = to_cells(sentences)});
  section.blocks.back().items.front().basis = get_cost_basis(decision, analysis::mix_choice);
  if (decision.mix && decision.mix->parts.size() > 1) {
    section.blocks.push_back(make_workload_assignment_block(study, decision, *decision.mix));
  }
  return section;
}

Section make_breakdown_section(const analysis::Study& study, const analysis::Decision& decision) {
  const std::vector<analysis::Choice> choices = analysis::list_choices_by_cost(decision);
  const auto breakdowns = choices | std::views::transform([&](analysis::Choice choice) {
                            return analysis::compute_cost_breakdown(study, decision, choice);
                          }) |
                          std::ranges::to<std::vector>();
  const bool has_rent = std::ranges::any_of(
      breakdowns, [](const analysis::CostBreakdown& breakdown) { return !breakdown.lifetime; });
  BarChart chart{.axis_title = format_cost_axis_title(study),
                 .series = {analysis::cost_component_names.begin(),
                            analysis::cost_component_names.end() - (has_rent ? 0 : 1)},
                 .is_stacked = true};
  Block block{.collapsed_label = "Table", .table = {{{"Option"}}}};
  for (const std::string& name : chart.series) {
    block.table.columns.push_back({name, true});
  }
  block.table.columns.push_back({"total", true});
  for (const auto& [choice, breakdown] : std::views::zip(choices, breakdowns)) {
    const analysis::Estimate cost =
        analysis::get_choice_cost(decision, choice).value_or(analysis::Estimate{});
    const auto& [hourly, lifetime, lifetime_total] = breakdown;
    BarGroup& group =
        chart.groups.emplace_back(BarGroup{format_choice_label(study, decision, choice)});
    std::vector<Cell>& cells = block.table.rows.emplace_back(1, group.label);
    for (std::size_t i = 0; i < chart.series.size(); ++i) {
      group.bars.emplace_back(
          Bar{analysis::make_exact_estimate(hourly.at(i), cost.basis),
              i + 1 == chart.series.size() ? format_significant(cost.value) : ""});
      cells.push_back(hourly.at(i) > 0
                          ? Cell(format_significant(hourly.at(i)),
                                 lifetime ? format_integer(lifetime->at(i)) : "", cost.basis)
                          : Cell());
    }
    cells.emplace_back(format_significant(cost.value),
                       lifetime ? format_integer(lifetime_total) : "", cost.basis);
  }
  block.chart = std::move(chart);
  block.footnote = std::format(
      "Each cell shows the cost per baseline hour and, below it, the total for the whole fleet "
      "over {:g} years. Hardware includes replacements within that period.",
      study.site.lifetime_years);
  Section section{"breakdown", "Cost breakdown"};
  if (!choices.empty()) {
    section.blocks.push_back(std::move(block));
  }
  return section;
}

}  // namespace flopworth::reports::html
