// Formats the cost model's formulas with a study's values, so that a reader can verify each cost.

#include <cmath>
#include <format>

#include "common/join.hpp"
#include "reports/document/decision_sentences.hpp"

namespace flopworth::reports {
namespace {

using FormulaLines = std::vector<std::string>;

// Terms have enough digits to reproduce each result on a calculator.
std::string format_money_term(double value) {
  return std::format("{:.10g}", std::round(value * 100) / 100);
}
std::string format_computed_term(double value) { return std::format("{:.6g}", value); }
std::string format_input_term(const std::optional<double>& value) {
  return std::format("{:.12g}", value.value_or(0));
}

std::string format_busy_hours_term(const analysis::Site& site) {
  return std::format("{:g} × 8760 × {:g}", site.lifetime_years, site.utilisation);
}

std::string format_speedup_formula(const analysis::Study& study,
                                   const analysis::OptionPerformance& performance, double speedup) {
  FormulaLines terms;
  for (std::size_t w = 0; w < study.workloads.size(); ++w) {
    terms.push_back(
        format_computed_term(study.workloads[w].share) + " × " +
        format_computed_term(
            performance.workloads[w].relative_time.value_or(analysis::Estimate{}).value));
  }
  return std::format("speedup = 1 / ({}) = {}", join(terms, " + "), format_computed_term(speedup));
}

std::string format_node_count_formula(const analysis::Quote& quote, const analysis::Fleet& fleet,
                                      const analysis::Limits& limits) {
  FormulaLines terms;
  if (limits.budget && fleet.node_cost.hardware > 0) {
    terms.push_back(std::format("({} - {}) / {}", format_input_term(limits.budget),
                                format_input_term(fleet.porting_cost),
                                format_money_term(fleet.node_cost.hardware)));
  }
  if (limits.power_kw && quote.load_watts > 0.0) {
    terms.push_back(format_input_term(*limits.power_kw * 1000) + " W / " +
                    format_input_term(quote.load_watts) + " W");
  }
  if (limits.rack_units && quote.rack_units > 0.0) {
    terms.push_back(format_input_term(limits.rack_units) + " U / " +
                    format_input_term(quote.rack_units) + " U");
  }
  if (quote.max_nodes) {
    terms.push_back(format_input_term(quote.max_nodes));
  }
  if (terms.empty() || fleet.max_node_count == 0) {
    return std::format("nodes = {}", fleet.node_count);
  }
  return std::format("nodes = floor({}{}{}) = {}", terms.size() > 1 ? "min(" : "",
                     join(terms, ", "), terms.size() > 1 ? ")" : "", fleet.max_node_count);
}

void append_fleet_formulas(const analysis::Study& study, const analysis::Quote& quote,
                           const analysis::Fleet& fleet, FormulaLines& lines) {
  const analysis::Site& site = study.site;
  const analysis::PowerDraw watts = analysis::get_billed_power(quote);
  lines.push_back(std::format("hardware = {} × {:g} / {:g} = {}", format_input_term(quote.price),
                              site.lifetime_years,
                              quote.lifetime_years.value_or(site.lifetime_years),
                              format_money_term(fleet.node_cost.hardware)));
  lines.push_back(std::format(
      "node_tco = {} + {:g} × ({} + 8760 × {:g} × {:g} × ({:g} × {:g} + {:g} × {:g}) / 1000) = {}",
      format_money_term(fleet.node_cost.hardware), site.lifetime_years,
      format_input_term(quote.support_per_year), site.pue, site.electricity_per_kwh,
      site.utilisation, watts.load_watts, 1 - site.utilisation, watts.idle_watts,
      format_money_term(fleet.node_cost.get_total())));
  lines.push_back(format_node_count_formula(quote, fleet, study.limits));
  if (fleet.node_count < fleet.max_node_count) {
    lines.push_back(std::format("nodes that the jobs can use = {}", fleet.node_count));
  }
  if (fleet.occupancy < 1) {
    lines.push_back("occupancy = " + format_computed_term(fleet.occupancy));
  }
}

std::string format_cost_expression(const analysis::Study& study, const analysis::Decision& decision,
                                   std::size_t option_index) {
  const auto format_speedup = [&](std::size_t option) {
    return format_computed_term(
        decision.options[option].performance.speedup.value_or(analysis::Estimate{}).value);
  };
  const analysis::Quote& quote = study.quotes.rows[option_index];
  if (const std::optional<analysis::Fleet>& fleet = decision.options[option_index].fleet) {
    return std::format("({0} × {1} + {2}) / ({0}{5} × {3} × {4})", fleet->node_count,
                       format_money_term(fleet->node_cost.get_total()),
                       format_input_term(fleet->porting_cost),
                       quote.upgraded_index ? std::format("({} - {})", format_speedup(option_index),
                                                          format_speedup(*quote.upgraded_index))
                                            : format_speedup(option_index),
                       format_busy_hours_term(study.site),
                       fleet->occupancy < 1 ? " × " + format_computed_term(fleet->occupancy) : "");
  }
  std::string formula =
      format_input_term(quote.price_per_hour) + " / " + format_speedup(option_index);
  if (quote.porting_cost > 0.0) {
    formula += std::format(" + {} / {:.0f}", format_input_term(quote.porting_cost),
                           decision.owned_hours.value_or(analysis::Estimate{}).value);
  }
  return formula;
}

FormulaLines format_mix_formulas(const analysis::Study& study, const analysis::Decision& decision,
                                 const analysis::Mix& mix) {
  FormulaLines lines;
  FormulaLines costs;
  const std::string throughput = format_computed_term(mix.throughput.value);
  for (const analysis::MixPart& part : mix.parts) {
    const analysis::OptionEvaluation& option = decision.options[part.option_index];
    costs.push_back(std::format(
        "{} × {}", part.node_count,
        format_money_term(option.fleet.value_or(analysis::Fleet{}).node_cost.get_total())));
    FormulaLines terms;
    for (std::size_t w = 0; w < part.workload_fractions.size(); ++w) {
      if (part.workload_fractions[w] > 0) {
        terms.push_back(
            std::format("{} × {} × {}", format_computed_term(part.workload_fractions[w]),
                        format_computed_term(study.workloads[w].share),
                        format_computed_term(option.performance.workloads[w]
                                                 .relative_time.value_or(analysis::Estimate{})
                                                 .value)));
      }
    }
    // Multi-node jobs may leave some nodes idle.
    lines.push_back(
        std::format("nodes of {} = {} × ({}) {} {}", option.name, throughput, join(terms, " + "),
                    analysis::get_max_job_node_count(study) > 1 ? "≤" : "=", part.node_count));
  }
  lines.push_back(std::format(
      "cost = ({} + {}) / ({} × {}) = {}", join(costs, " + "), format_input_term(mix.porting_cost),
      throughput, format_busy_hours_term(study.site), format_computed_term(mix.cost.value)));
  return lines;
}

}  // namespace

FormulaLines format_cost_formulas(const analysis::Study& study, const analysis::Decision& decision,
                                  analysis::Choice choice) {
  if (choice == analysis::mix_choice) {
    return decision.mix ? format_mix_formulas(study, decision, *decision.mix) : FormulaLines{};
  }
  const analysis::OptionEvaluation& option = decision.options[choice];
  FormulaLines lines;
  if (option.performance.speedup) {
    lines.push_back(
        format_speedup_formula(study, option.performance, option.performance.speedup->value));
  }
  if (option.fleet) {
    append_fleet_formulas(study, study.quotes.rows[choice], *option.fleet, lines);
  }
  if (option.cost) {
    lines.push_back(std::format("cost = {} = {}", format_cost_expression(study, decision, choice),
                                format_computed_term(option.cost->value)));
  }
  return lines;
}

}  // namespace flopworth::reports
