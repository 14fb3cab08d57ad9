// The sections on the decision's inputs and on the calculation of each cost.

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <utility>

#include "reports/document/decision_format.hpp"
#include "reports/document/decision_sentences.hpp"
#include "reports/html/decision_sections.hpp"
#include "results/formatting.hpp"

namespace flopworth::reports::html {
namespace {

// With a hundred workloads, a thousand options would make the page too slow to open.
constexpr std::size_t max_displayed_options = 40;

std::vector<analysis::Choice> select_displayed_options(const analysis::Study& study,
                                                       const analysis::Decision& decision) {
  std::vector<analysis::Choice> rows = sort_options_by_cost(decision);
  rows.resize(std::min(rows.size(), max_displayed_options));
  if (!std::ranges::contains(rows, study.baseline_index)) {
    rows.back() = study.baseline_index;
  }
  return rows;
}

std::string format_omitted_options(const analysis::Decision& decision) {
  return decision.options.size() > max_displayed_options
             ? std::format(" Only {} of the {} options are shown: the cheapest, and the baseline.",
                           max_displayed_options, decision.options.size())
             : "";
}

// The rates are labelled as projected if the time that is derived from them is.
Cell make_timing_source_cell(const analysis::WorkloadTime& time) {
  if (time.supplied_seconds) {
    return {std::format("{:g} s", *time.supplied_seconds), "", analysis::Basis::supplied};
  }
  if (!time.relative_time || !time.cpu) {
    return {};
  }
  return {format_kernel_rate("CPUs", *time.cpu) +
              (time.gpu ? format_kernel_rate("; GPUs with transfers", *time.gpu) : ""),
          "",
          time.relative_time->basis == analysis::Basis::projected ? analysis::Basis::projected
                                                                  : analysis::Basis::measured};
}

std::string describe_workload(const analysis::Workload& workload) {
  std::string text = format_percent(workload.share) + " of the baseline hours.";
  if (const std::optional<analysis::WorkloadProxy>& proxy = workload.proxy) {
    text += " " + describe_workload_proxy(*proxy);
    if (proxy->kernel_runs) {
      text +=
          std::format(" One job runs the kernel {} times.", format_integer(*proxy->kernel_runs));
    }
  }
  if (workload.uncertainty) {
    text += std::format(" Its timings have an uncertainty of ±{:g}%.", 100 * *workload.uncertainty);
  }
  return text;
}

Table remove_empty_columns(Table table) {
  for (std::size_t column = table.columns.size(); column-- > 0;) {
    if (std::ranges::all_of(table.rows,
                            [&](const auto& row) { return row[column].text.empty(); })) {
      const auto offset = static_cast<std::ptrdiff_t>(column);
      table.columns.erase(table.columns.begin() + offset);
      for (std::vector<Cell>& row : table.rows) {
        row.erase(row.begin() + offset);
      }
    }
  }
  return table;
}

Block make_workload_block(const analysis::Study& study, const analysis::Decision& decision,
                          std::size_t index) {
  Table table{{{"Option"}, {"Speedup over the baseline", true}, {"Source"}}};
  for (const analysis::Choice row : select_displayed_options(study, decision)) {
    const analysis::WorkloadTime& time = decision.options[row].performance.workloads[index];
    table.rows.push_back({analysis::get_choice_name(decision, row),
                          time.relative_time
                              ? Cell(format_significant(1 / time.relative_time->value) + "×", "",
                                     time.relative_time->basis)
                              : Cell("-"),
                          make_timing_source_cell(time)});
  }
  const analysis::Workload& workload = study.workloads[index];
  return {.heading = workload.name,
          .text = describe_workload(workload),
          .collapsed_label = study.workloads.size() * table.rows.size() > 30 ? "Table" : "",
          .table = std::move(table)};
}

Cell make_quote_value_cell(const std::optional<double>& value) {
  if (!value) {
    return {};
  }
  return *value == std::round(*value) ? format_integer(*value) : std::format("{:.12g}", *value);
}

std::string describe_quote(const analysis::Study& study, const analysis::Quote& quote) {
  std::string text;
  const auto append_part = [&](std::string_view prefix, const std::string& part) {
    if (!part.empty()) {
      text += std::format("{}{}{}", text.empty() ? "" : "; ", prefix, part);
    }
  };
  append_part("", quote.vendor);
  append_part("upgrades ",
              quote.upgraded_index ? study.quotes.rows[*quote.upgraded_index].option : "");
  append_part("sockets: ", make_quote_value_cell(quote.sockets).text);
  append_part("", quote.cpu);
  append_part("GPUs: ", make_quote_value_cell(quote.gpus).text);
  append_part("", quote.gpu);
  append_part(quote.is_expired.value_or(false) ? "expired after " : "valid until ",
              quote.valid_until);
  for (const std::filesystem::path& path : quote.results_paths) {
    append_part("", path.filename().string());
  }
  return text;
}

Block make_quotes_block(const analysis::Study& study) {
  constexpr std::array<std::pair<const char*, std::optional<double> analysis::Quote::*>, 9>
      numeric_columns{{{"Price", &analysis::Quote::price},
                       {"Price per hour", &analysis::Quote::price_per_hour},
                       {"Support per year", &analysis::Quote::support_per_year},
                       {"Porting", &analysis::Quote::porting_cost},
                       {"Idle watts", &analysis::Quote::idle_watts},
                       {"Load watts", &analysis::Quote::load_watts},
                       {"Lifetime in years", &analysis::Quote::lifetime_years},
                       {"Rack units", &analysis::Quote::rack_units},
                       {"Maximum nodes", &analysis::Quote::max_nodes}}};
  Table table{{{"Option"}}};
  for (const auto& [title, field] : numeric_columns) {
    table.columns.push_back({title, true});
  }
  for (const analysis::Quote& quote : study.quotes.rows) {
    std::vector<Cell>& cells =
        table.rows.emplace_back(1, Cell(quote.option, describe_quote(study, quote)));
    for (const auto& [title, field] : numeric_columns) {
      cells.push_back(make_quote_value_cell(quote.*field));
    }
  }
  const std::string& currency = study.site.currency;
  return {.heading = "Quotes" + (currency.empty() ? "" : ", in " + currency),
          .table = remove_empty_columns(std::move(table))};
}

}  // namespace

Section make_workloads_section(const analysis::Study& study, const analysis::Decision& decision) {
  Section section{
      "workloads", "Speedup by workload",
      "The speedup of one node, with the timing or benchmark rates from which it is derived." +
          format_omitted_options(decision)};
  for (std::size_t i = 0; i < study.workloads.size(); ++i) {
    section.blocks.push_back(make_workload_block(study, decision, i));
  }
  return section;
}

Section make_assumptions_section(const analysis::Study& study, const analysis::Decision& decision) {
  Section section{"assumptions",
                  "Assumptions",
                  "",
                  {{.items = to_cells(describe_assumptions(study))}, make_quotes_block(study)}};
  if (!decision.notes.empty()) {
    section.blocks.push_back(
        {.heading = "Defaults and caveats", .items = to_cells(decision.notes)});
  }
  return section;
}

Section make_calculation_section(const analysis::Study& study, const analysis::Decision& decision) {
  Section section{"arithmetic", "Cost calculation",
                  "The formulas with the values filled in, so that each cost can be verified. A "
                  "year has 8760 hours." +
                      format_omitted_options(decision)};
  section.blocks.push_back(
      {.heading = "Formulas",
       .text = "t is a workload's run time relative to the baseline, H the study's horizon in "
               "years, L the option's lifetime in years, and u the utilisation.",
       .formulas = {"speedup = 1 / sum(share × t)", "hardware = price × H / L",
                    "watts = u × load_watts + (1 - u) × idle_watts",
                    "node_tco = hardware + H × (support + 8760 × PUE × electricity × watts / 1000)",
                    "nodes = the largest node count within the limits",
                    "cost = (nodes × node_tco + porting) / (nodes × speedup × H × 8760 × u)"}});
  std::vector<analysis::Choice> choices = select_displayed_options(study, decision);
  if (decision.mix && decision.mix->parts.size() > 1) {
    choices.push_back(analysis::mix_choice);
  }
  for (const analysis::Choice choice : choices) {
    if (auto lines = format_cost_formulas(study, decision, choice); !lines.empty()) {
      const analysis::Basis basis =
          choice == analysis::mix_choice || decision.options[choice].cost
              ? get_cost_basis(decision, choice)
              : decision.options[choice].performance.speedup.value_or(analysis::Estimate{}).basis;
      Block& block = section.blocks.emplace_back(Block{.formulas = std::move(lines)});
      (choices.size() > 8 ? block.collapsed_label : block.heading) =
          append_basis(analysis::get_choice_name(decision, choice), basis);
    }
  }
  return section;
}

}  // namespace flopworth::reports::html
