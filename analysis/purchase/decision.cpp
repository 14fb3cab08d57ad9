#include "analysis/purchase/decision.hpp"

#include <algorithm>
#include <format>
#include <utility>

#include "analysis/purchase/evaluation/confidence.hpp"
#include "analysis/purchase/performance/node_model.hpp"
#include "common/input/input_error.hpp"
#include "common/names.hpp"

namespace flopworth::analysis {
namespace {

void validate_study_options(const Study& study) {
  const std::vector<Quote>& quotes = study.quotes.rows;
  for (std::size_t index = 0; index < quotes.size(); ++index) {
    const Quote& quote = quotes[index];
    if (to_lower_case(quote.option) == mix_name) {
      throw_input_error(quote.location,
                        "the name 'mix' is reserved for the mixed fleet. Rename the option");
    }
    if (!quote.price && !quote.price_per_hour &&
        (index != study.baseline_index || quotes.size() == 1)) {
      throw_input_error(quote.location,
                        std::format("'{}' has no price. Give price or price_per_hour; only a "
                                    "baseline that is compared with other options may omit both",
                                    quote.option));
    }
  }
  if (const Quote& baseline = quotes[study.baseline_index]; baseline.upgraded_index) {
    throw_input_error(baseline.location,
                      std::format("the baseline '{}' is an upgrade. Choose a whole node as the "
                                  "study's baseline",
                                  baseline.option));
  }
}

// Notes the cells of `quote` that are defaulted or ignored.
void add_quote_notes(const Study& study, const Quote& quote, PerformanceDiagnostics& diagnostics) {
  if (quote.network_gbps && get_max_job_node_count(study) == 1) {
    diagnostics.add_note("network_gbps is ignored, because no workload sets 'nodes' above 1.");
  }
  if (quote.price > 0.0 && !quote.idle_watts && study.site.electricity_per_kwh > 0 &&
      study.site.utilisation < 1) {
    diagnostics.add_note(quote.option +
                         ": idle_watts is missing, so idle time is billed at load_watts.");
  }
  if (quote.price_per_hour &&
      (quote.support_per_year > 0.0 || quote.load_watts > 0.0 || quote.max_nodes)) {
    diagnostics.add_note(quote.option +
                         ": support_per_year, watts and max_nodes are ignored for a rented node.");
  }
}

// Missing inputs are reported only where they block the verdict, so not for an infeasible option.
PerformanceDiagnostics collect_diagnostics(const Study& study,
                                           std::span<const OptionEvaluation> options) {
  PerformanceDiagnostics diagnostics;
  for (const auto* notes : {&study.quotes.notes, &study.notes}) {
    for (const std::string& note : *notes) {
      diagnostics.add_note(note);
    }
  }
  for (std::size_t index = 0; index < options.size(); ++index) {
    const Quote& quote = study.quotes.rows[index];
    add_quote_notes(study, quote, diagnostics);
    diagnostics.merge_notes(options[index].performance.diagnostics);
    if (options[index].status == OptionStatus::insufficient_data) {
      for (const std::size_t dependency :
           {index, study.baseline_index, quote.upgraded_index.value_or(index)}) {
        diagnostics.merge(options[dependency].performance.diagnostics);
      }
    }
  }
  return diagnostics;
}

std::vector<const Part*> collect_projected_parts(std::span<const NodeModel> nodes) {
  std::vector<const Part*> parts;
  for (const NodeModel& node : nodes) {
    for (const Part* part : node.get_projected_parts()) {
      if (!std::ranges::contains(parts, part)) {
        parts.push_back(part);
      }
    }
  }
  return parts;
}

// Empty if all workloads have supplied timings only, since no results file is needed then.
std::vector<NodeModel> build_node_models(const Study& study, results::ResultsCache& files) {
  std::vector<NodeModel> nodes;
  if (has_proxy_workload(study)) {
    for (const Quote& quote : study.quotes.rows) {
      nodes.emplace_back(quote, files);
    }
  }
  return nodes;
}

}  // namespace

Decision make_decision(const Study& study, results::ResultsCache& files) {
  validate_study_options(study);
  const std::vector<NodeModel> nodes = build_node_models(study, files);
  const std::vector<OptionPerformance> performances = compute_performances(study, nodes);
  double mix_effort = 0;
  const StudyEvaluation evaluation =
      evaluate_study(study, performances, [&](const MixProblem& problem, const StudyEvaluation&) {
        const MixSolution solution = problem.find_best_mix(max_mix_effort);
        mix_effort = solution.effort;
        return add_mix_ranges(problem, solution.mix);
      });
  SensitivityAnalysis sensitivity =
      analyze_sensitivity(study, nodes, performances, evaluation, mix_effort);

  Decision decision{static_cast<const OptionRanking&>(evaluation)};
  for (std::size_t index = 0; index < performances.size(); ++index) {
    decision.options.push_back({evaluation.options[index], study.quotes.rows[index].option,
                                performances[index], sensitivity.ownership_break_evens[index]});
  }
  decision.close_rivals = find_close_rivals(study, performances, evaluation);
  if (decision.recommendation) {
    decision.confidence = decision.close_rivals.empty() ? Confidence::clear : Confidence::too_close;
  }
  decision.flip_points = std::move(sensitivity.flips.flip_points);
  decision.stable_ranges = std::move(sensitivity.flips.stable_ranges);
  decision.curves = std::move(sensitivity.curves);
  decision.projected_parts = collect_projected_parts(nodes);
  const PerformanceDiagnostics diagnostics = collect_diagnostics(study, decision.options);
  decision.missing_data = group_missing_inputs(diagnostics.get_missing_inputs());
  decision.notes = diagnostics.get_notes();
  return decision;
}

}  // namespace flopworth::analysis
