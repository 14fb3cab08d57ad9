#include "reports/text/decision_text.hpp"

#include <algorithm>
#include <format>

#include "common/formatting.hpp"
#include "common/join.hpp"
#include "reports/document/decision_format.hpp"
#include "reports/document/decision_sentences.hpp"
#include "reports/text/text_table.hpp"

namespace flopworth::reports {
namespace {

// The JSON output has all items.
constexpr std::size_t max_list_items = 8;

std::string format_bullet_list(std::string_view heading,
                               const std::vector<std::string>& sentences) {
  if (sentences.empty()) {
    return {};
  }
  std::string text = "\n" + wrap_paragraph(heading);
  for (std::size_t i = 0; i < std::min(sentences.size(), max_list_items); ++i) {
    text += wrap_paragraph(sentences[i], "  - ");
  }
  if (sentences.size() > max_list_items) {
    text += std::format("  {} more are in the JSON output (--output).\n",
                        sentences.size() - max_list_items);
  }
  return text;
}

std::string format_flip_point_list(const analysis::Study& study,
                                   const analysis::Decision& decision) {
  const std::string heading = describe_sensitivity(study, decision);
  std::vector<std::string> sentences(decision.flip_points.size());
  std::ranges::transform(
      decision.flip_points, sentences.begin(),
      [&](const analysis::FlipPoint& flip) { return describe_flip_point(study, decision, flip); });
  return sentences.empty() && !heading.empty() ? "\n" + wrap_paragraph(heading)
                                               : format_bullet_list(heading, sentences);
}

std::string format_stable_range_list(const analysis::Study& study,
                                     const analysis::Decision& decision) {
  std::vector<std::string> sentences;
  for (const analysis::StableRange& range : decision.stable_ranges) {
    if (!range.has_flip_point) {
      sentences.push_back(describe_stable_range(study, range));
    }
  }
  return format_bullet_list("Parameters that did not change the verdict:", sentences);
}

std::string format_sentences(const std::vector<std::string>& sentences) {
  return sentences.empty() ? "" : "\n" + wrap_paragraph(join(sentences, " "));
}

std::string format_missing_data(const analysis::Decision& decision) {
  std::string text;
  for (const analysis::MissingData& missing : decision.missing_data) {
    text += "\n" + wrap_paragraph("Missing for " + missing.option + ":");
    for (const std::string& description : missing.descriptions) {
      text += wrap_paragraph(description, "  - ");
    }
    if (!missing.commands.empty()) {
      text += wrap_paragraph(missing_data_instructions, "  ") +
              std::format("    {}\n", join(missing.commands, "\n    "));
    }
  }
  return text;
}

std::vector<std::string> make_cost_cells(std::string_view name,
                                         const std::optional<analysis::Estimate>& cost) {
  if (!cost) {
    return {std::string(name), "-", ""};
  }
  return {std::string(name), format_significant(cost->value), format_estimate_range(*cost)};
}

std::vector<std::string> make_mix_cells(const analysis::Mix& mix) {
  std::vector<std::string> cells = make_cost_cells(analysis::mix_name, mix.cost);
  cells.insert(cells.end(), {"", analysis::get_basis_name(mix.cost.basis), "",
                             std::to_string(count_mix_nodes(mix))});
  return cells;
}

std::vector<std::string> make_option_cells(const analysis::OptionEvaluation& option) {
  const std::optional<analysis::Estimate>& speedup = option.performance.speedup;
  std::vector<std::string> cells = make_cost_cells(option.name, option.cost);
  cells.push_back(speedup ? format_significant(speedup->value) : "-");
  cells.push_back(option.cost || speedup
                      ? analysis::get_basis_name(
                            option.cost.value_or(speedup.value_or(analysis::Estimate{})).basis)
                      : "");
  if (option.fleet) {
    cells.insert(cells.end(), {format_integer(option.fleet->node_cost.get_total()),
                               std::to_string(option.fleet->node_count), option.fleet->limited_by});
  }
  return cells;
}

std::string format_options_table(const analysis::Study& study, const analysis::Decision& decision) {
  TextTable table({{"option"},
                   {"cost/hour", true},
                   {"range", true},
                   {"speedup", true},
                   {"basis"},
                   {"node TCO", true},
                   {"nodes", true},
                   {"limited by"}});
  for (const analysis::Choice choice : analysis::list_choices_by_cost(decision)) {
    table.add_row(choice == analysis::mix_choice && decision.mix
                      ? make_mix_cells(*decision.mix)
                      : make_option_cells(decision.options[choice]));
  }
  std::string remarks;
  for (std::size_t option_index = 0; option_index < decision.options.size(); ++option_index) {
    const analysis::OptionEvaluation& option = decision.options[option_index];
    if (!option.cost) {
      table.add_row(make_option_cells(option));
    }
    if (const std::string text = describe_option(study, decision, option_index); !text.empty()) {
      remarks += wrap_paragraph(text, "  ");
    }
  }
  return table.render(2) + (remarks.empty() ? "" : "\n" + remarks);
}

std::string format_timing_source(const analysis::WorkloadTime& time) {
  if (time.supplied_seconds) {
    return std::format("{:g} s, supplied", *time.supplied_seconds);
  }
  return time.cpu ? format_kernel_rate(time.gpu ? "CPUs" : "CPUs only,", *time.cpu) : "";
}

std::string format_workload_table(const analysis::Study& study, const analysis::Decision& decision,
                                  std::size_t index) {
  const analysis::Workload& workload = study.workloads[index];
  const std::string heading =
      std::format("{}, {} of the baseline hours", workload.name, format_percent(workload.share));
  const std::string proxy_text =
      workload.proxy ? wrap_paragraph(describe_workload_proxy(*workload.proxy), "    ") : "";
  TextTable table({{}, {"", true}, {}});
  for (const analysis::OptionEvaluation& option : decision.options) {
    const analysis::WorkloadTime& time = option.performance.workloads[index];
    table.add_row(
        {option.name,
         time.relative_time ? format_significant(1 / time.relative_time->value) + "x" : "-",
         format_timing_source(time)});
    if (time.gpu) {
      table.add_row({"", "", format_kernel_rate("GPUs with transfers", *time.gpu)});
    }
  }
  return wrap_paragraph(heading, "  ") + proxy_text + table.render(4);
}

}  // namespace

std::string render_decision_text(const analysis::Study& study, const analysis::Decision& decision) {
  std::string text;
  for (const std::string& header_text : {study.title, study.note}) {
    text += header_text.empty() ? "" : wrap_paragraph(header_text) + "\n";
  }
  text += wrap_paragraph(describe_verdict(study, decision) + " " + describe_confidence(decision) +
                             " " + describe_expired_quotes(study),
                         "Verdict: ");
  text += format_missing_data(decision) + format_flip_point_list(study, decision);
  text += "\n" + format_options_table(study, decision) +
          format_sentences(describe_mix(study, decision));
  text += format_stable_range_list(study, decision) + format_sentences(describe_assumptions(study));
  text += "\nSpeedup over the baseline, by workload:\n";
  for (std::size_t i = 0; i < study.workloads.size(); ++i) {
    text += format_workload_table(study, decision, i);
  }
  return text + format_notes(decision.notes);
}

}  // namespace flopworth::reports
