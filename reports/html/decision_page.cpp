// The HTML page of `decide`: its summary and the order of its sections.

#include <algorithm>
#include <format>
#include <iterator>
#include <map>
#include <utility>

#include "reports/document/decision_format.hpp"
#include "reports/document/decision_sentences.hpp"
#include "reports/html/decision_sections.hpp"
#include "reports/html/device_sections.hpp"
#include "reports/html/page.hpp"
#include "reports/html/pages.hpp"
#include "reports/html/roofline_section.hpp"

namespace flopworth::reports::html {
namespace {

constexpr std::size_t max_summary_flip_points = 3;
constexpr std::size_t max_missing_options = 40;

// Lists the options whose cost is projected or supplied.
std::vector<Cell> make_basis_items(const analysis::Decision& decision) {
  std::vector<Cell> items;
  for (const auto& [basis, description] :
       {std::pair(analysis::Basis::projected,
                  "Estimated, because the quoted configuration was not benchmarked"),
        std::pair(analysis::Basis::supplied,
                  "Based on timings entered in the study, not measured by flopworth")}) {
    std::vector<std::string> names;
    for (const std::size_t option_index : decision.ranking) {
      if (get_cost_basis(decision, option_index) == basis) {
        names.push_back(analysis::get_choice_name(decision, option_index));
      }
    }
    if (!names.empty()) {
      const bool is_all = names.size() > 1 && names.size() == decision.ranking.size();
      items.emplace_back(std::format("{}: {}.", description,
                                     is_all ? "all options" : format_truncated_list(names)),
                         "", basis);
    }
  }
  return items;
}

Block make_flip_points_block(const analysis::Study& study, const analysis::Decision& decision) {
  Block block{.heading = "What would change the verdict",
              .text = describe_sensitivity(study, decision)};
  const std::size_t count = std::min(decision.flip_points.size(), max_summary_flip_points);
  for (const analysis::FlipPoint& flip : std::span(decision.flip_points).first(count)) {
    block.items.push_back(make_flip_point_cell(study, decision, flip));
  }
  if (count < decision.flip_points.size()) {
    block.footnote = std::format("{} more are listed under “Break-even analysis”.",
                                 decision.flip_points.size() - count);
  }
  return block;
}

void add_missing_data_blocks(const analysis::Decision& decision, std::vector<Block>& blocks) {
  const std::size_t count = std::min(decision.missing_data.size(), max_missing_options);
  for (const auto& [option, descriptions, commands] :
       std::span(decision.missing_data).first(count)) {
    blocks.push_back({.heading = "Missing for " + option,
                      .items = to_cells(descriptions),
                      .footnote = commands.empty() ? "" : std::string(missing_data_instructions),
                      .commands = commands});
  }
  if (count < decision.missing_data.size()) {
    blocks.push_back({.text = std::format(
                          "Data is missing for {} more options; the JSON output lists all of them.",
                          decision.missing_data.size() - count)});
  }
}

DocumentSummary make_decision_summary(const analysis::Study& study,
                                      const analysis::Decision& decision,
                                      const analysis::DeviceInventory& devices) {
  DocumentSummary summary{.sentence = describe_verdict(study, decision)};
  if (decision.recommendation) {
    const bool is_clear = decision.confidence == analysis::Confidence::clear;
    summary.severity = is_clear ? Severity::good : Severity::warning;
    summary.label = is_clear ? "Verdict" : "Too close to call";
    summary.sentence.basis = get_cost_basis(decision, *decision.recommendation);
    summary.sentence.detail = describe_assumptions(study).front();
    summary.blocks.push_back({.heading = "Confidence",
                              .text = describe_confidence(decision),
                              .items = make_basis_items(decision)});
    if (const std::string expiry = describe_expired_quotes(study); !expiry.empty()) {
      summary.blocks.back().items.emplace_back(expiry);
    }
    std::ranges::move(format_device_warnings(devices),
                      std::back_inserter(summary.blocks.back().items));
    if (Block flips = make_flip_points_block(study, decision); !flips.text.empty()) {
      summary.blocks.push_back(std::move(flips));
    }
  } else {
    summary.severity = Severity::bad;
    summary.label = "No verdict";
    summary.sentence.detail = describe_confidence(decision);
    add_missing_data_blocks(decision, summary.blocks);
  }
  return summary;
}

// Returns the results files, those of the cheapest options first. Each is named after its options.
std::vector<results::NamedResults> collect_results_sources(const analysis::Study& study,
                                                           const analysis::Decision& decision,
                                                           results::ResultsCache& files) {
  // Without a proxy benchmark the decision does not use the results files.
  if (std::ranges::none_of(study.workloads,
                           [](const auto& workload) { return workload.proxy.has_value(); })) {
    return {};
  }
  std::vector<const results::Results*> order;
  std::map<const results::Results*, std::vector<std::string>> options;
  for (const std::size_t option_index : sort_options_by_cost(decision)) {
    const analysis::Quote& quote = study.quotes.rows[option_index];
    for (const std::filesystem::path& path : quote.results_paths) {
      const auto [entry, is_new] = options.try_emplace(&files.load(path));
      entry->second.push_back(quote.option);
      if (is_new) {
        order.push_back(entry->first);
      }
    }
  }
  std::vector<results::NamedResults> sources;
  sources.reserve(order.size());
  for (const results::Results* results : order) {
    sources.push_back({format_truncated_list(options[results]), results});
  }
  return sources;
}

}  // namespace

std::string render_decision_page(const analysis::Study& study, const analysis::Decision& decision,
                                 results::ResultsCache& files,
                                 std::span<const ProxyBenchmark> proxies) {
  const analysis::DeviceInventory devices(collect_results_sources(study, decision, files),
                                          analysis::GroupingScope::within_files, proxies);
  return render_html(
      {.kind = "Purchase verdict",
       .title = study.title.empty() ? "What to buy" : study.title,
       .note = study.note,
       .summary = make_decision_summary(study, decision, devices),
       .sections = {
           make_costs_section(study, decision), make_mix_section(study, decision),
           make_breakdown_section(study, decision), make_break_even_section(study, decision),
           make_workloads_section(study, decision),
           make_rooflines_section(devices, decision.projected_parts, proxies),
           make_transfers_section(devices), make_sweeps_section(devices), make_api_section(devices),
           make_assumptions_section(study, decision), make_projection_section(decision),
           make_calculation_section(study, decision), make_inventory_section(devices),
           make_failures_section(devices), make_all_results_section(devices)}});
}

}  // namespace flopworth::reports::html
