#include "reports/document/decision_sentences.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <ranges>
#include <span>
#include <utility>

#include "common/formatting.hpp"
#include "common/join.hpp"

namespace flopworth::reports {
namespace {

// A smaller fraction would be printed as 0.0%.
constexpr double min_printed_fraction = 5e-4;

// "a, b and c". A long list ends in "and 5 others".
std::string format_prose_list(std::ranges::input_range auto&& range) {
  constexpr std::size_t max_item_count = 8;
  std::vector<std::string> items(std::from_range, range);
  if (items.size() > max_item_count) {
    items[max_item_count - 1] = std::format("{} others", items.size() - (max_item_count - 1));
    items.resize(max_item_count);
  }
  if (items.size() < 2) {
    return items.empty() ? "" : items.front();
  }
  return std::format("{} and {}", join(items | std::views::take(items.size() - 1), ", "),
                     items.back());
}

std::string format_choice_phrase(const analysis::Decision& decision, analysis::Choice choice) {
  return choice == analysis::mix_choice ? "a mixed fleet" : decision.options[choice].name;
}

std::string format_mix_nodes(const analysis::Decision& decision, const analysis::Mix& mix) {
  return format_prose_list(mix.parts | std::views::transform([&](const analysis::MixPart& part) {
                             return std::format("{} × {}", part.node_count,
                                                decision.options[part.option_index].name);
                           }));
}

std::string format_hourly_cost(const analysis::Study& study, const analysis::Estimate& cost) {
  return append_currency(format_significant(cost.value), study.site) + " per baseline hour";
}

std::string format_precise_percent(double fraction, int digits = 4) {
  return std::format("{:.{}g}%", 100 * fraction, digits);
}

// One entry for each limit that is set: "500,000 USD", "30 kW".
std::vector<std::string> format_limits(const analysis::Limits& limits, const analysis::Site& site) {
  std::vector<std::string> texts;
  if (limits.budget) {
    texts.push_back(append_currency(format_integer(*limits.budget), site));
  }
  if (limits.power_kw) {
    texts.push_back(std::format("{:g} kW", *limits.power_kw));
  }
  if (limits.rack_units) {
    texts.push_back(std::format("{:g} rack units", *limits.rack_units));
  }
  return texts;
}

std::string describe_upgrade(const analysis::Study& study, const analysis::Decision& decision,
                             std::size_t option_index, std::size_t host_index) {
  const analysis::OptionEvaluation& upgrade = decision.options[option_index];
  std::string text = std::format(
      "{} upgrades {} × {}, so its cost is the added cost per added baseline hour.", upgrade.name,
      upgrade.fleet.value_or(analysis::Fleet{}).node_count, decision.options[host_index].name);
  if (analysis::is_installed_upgrade(study.quotes.rows[option_index])) {
    text += " Its price is 0, so it counts as already installed, and its idle power is not billed.";
  }
  if (upgrade.payback_years) {
    return text + (*upgrade.payback_years > 0
                       ? std::format(" It pays back in {} years.",
                                     format_significant(*upgrade.payback_years, 2))
                       : " It pays back immediately.");
  }
  return text + (decision.baseline_cost ? " It does not pay back within its lifetime."
                                        : " To get its payback time, give the baseline a price.");
}

std::string describe_rental(const analysis::OptionEvaluation& option) {
  using enum analysis::OwnershipBreakEven::Condition;
  std::string text = option.name + " is rented, so the study's limits do not apply to it.";
  if (!option.ownership_break_even) {
    return text;
  }
  const auto& [condition, utilisation] = *option.ownership_break_even;
  if (condition == always || condition == never) {
    return std::format("{} {} is cheaper at any utilisation from {} to 100%.", text,
                       condition == always ? "Buying" : "Renting",
                       format_precise_percent(analysis::min_searched_utilisation));
  }
  return std::format("{} Buying is cheaper at a utilisation of {} or {}.", text,
                     format_precise_percent(utilisation), condition == above ? "more" : "less");
}

std::string describe_mix_part(const analysis::Study& study, const analysis::Decision& decision,
                              const analysis::MixPart& part) {
  std::vector<std::string> assignments;
  for (const auto& [workload, fraction] :
       std::views::zip(study.workloads, part.workload_fractions)) {
    if (fraction > min_printed_fraction) {
      assignments.push_back(std::format(
          "{} of {}",
          fraction > 1 - min_printed_fraction ? "all" : format_precise_percent(fraction, 3),
          workload.name));
    }
  }
  return std::format(
      "{} × {} run{} {}.", part.node_count, decision.options[part.option_index].name,
      part.node_count == 1 ? "s" : "",
      assignments.empty() ? "less than 0.1% of each workload" : format_prose_list(assignments));
}

// Empty unless a limit would enable a mix that can be cheaper than its node types.
std::vector<std::string> explain_absent_mix(const analysis::Study& study,
                                            const analysis::Decision& decision) {
  std::vector<std::size_t> purchases = decision.ranking;
  std::erase_if(purchases, [&](std::size_t option_index) {
    return !decision.options[option_index].fleet || study.quotes.rows[option_index].upgraded_index;
  });
  const auto unlimited = std::ranges::find_if(purchases, [&](std::size_t option_index) {
    return decision.options[option_index].fleet.value_or(analysis::Fleet{}).limited_by.empty();
  });
  if (purchases.size() < 2 || study.workloads.size() < 2 || unlimited == purchases.end()) {
    return {};
  }
  return {std::format(
      "Mixed fleets were not evaluated, because nothing limits the number of {} nodes. A mix may "
      "cost less: set a budget under [limits] in the study to find out.",
      decision.options[*unlimited].name)};
}

// "a decrease of 22%", "an increase by a factor of 3.1".
std::string format_relative_change(const analysis::FlipPoint& flip) {
  const double ratio = flip.value / flip.parameter.current_value;
  if (!std::isfinite(ratio)) {
    return "an increase from zero";
  }
  if (ratio >= 2) {
    return "an increase by a factor of " + format_significant(ratio, 2);
  }
  return (ratio > 1 ? "an increase of " : "a decrease of ") + format_percent(std::abs(ratio - 1));
}

// `choices` is list_choices_by_cost, so the first is the recommendation.
std::string describe_lead(const analysis::Decision& decision,
                          std::span<const analysis::Choice> choices) {
  const std::string rivals =
      format_prose_list(decision.close_rivals | std::views::transform([&](analysis::Choice rival) {
                          return format_choice_phrase(decision, rival);
                        }));
  if (std::ranges::any_of(decision.close_rivals, [&](analysis::Choice rival) {
        return analysis::is_understated(decision, rival);
      })) {
    return std::format(
        "The verdict is not reliable yet: {} could cost less, because a benchmark run had CPU "
        "contention, failed, is incomplete or may omit GPUs. The notes say how to fix that.",
        rivals);
  }
  if (!decision.close_rivals.empty()) {
    return std::format(
        "It is too close to call: within the uncertainty of the run times, {} could cost less.",
        rivals);
  }
  if (choices.size() == 1) {
    return "It is the only feasible option with a price.";
  }
  const auto get_cost = [&](analysis::Choice choice) {
    return analysis::get_choice_cost(decision, choice).value_or(analysis::Estimate{});
  };
  if (std::ranges::any_of(choices.subspan(1), [&](analysis::Choice other) {
        return get_cost(other).low <= get_cost(choices[0]).high;
      })) {
    return "The lead is clear: the cost range of the mix overlaps that of one of its own node "
           "types, "
           "but both depend on the same run times, so their order does not change.";
  }
  return "The lead is clear: its cost range overlaps no other.";
}

}  // namespace

std::string append_currency(const std::string& amount, const analysis::Site& site) {
  return site.currency.empty() ? amount : amount + " " + site.currency;
}

std::string describe_verdict(const analysis::Study& study, const analysis::Decision& decision) {
  if (!decision.recommendation) {
    return decision.missing_data.empty()
               ? "No option is feasible."
               : "There is no verdict yet, because timings or measurements are missing.";
  }
  const std::vector<analysis::Choice> choices = analysis::list_choices_by_cost(decision);
  const analysis::Estimate cost =
      analysis::get_choice_cost(decision, choices[0]).value_or(analysis::Estimate{});
  const std::string subject = choices[0] == analysis::mix_choice && decision.mix
                                  ? "A mix of " + format_mix_nodes(decision, *decision.mix)
                                  : analysis::get_choice_name(decision, choices[0]);
  const std::string text = std::format(
      "{} {}, at {}", subject,
      decision.close_rivals.empty() ? "is the best buy" : "has the lowest estimated cost",
      format_hourly_cost(study, cost));
  if (choices.size() == 1) {
    return text + ".";
  }
  const double second_cost =
      analysis::get_choice_cost(decision, choices[1]).value_or(analysis::Estimate{}).value;
  const double saving = second_cost > 0 ? 1 - (cost.value / second_cost) : 0;
  return std::format(
      "{}: {} {}{}.", text,
      saving < min_printed_fraction ? "about the same as" : format_percent(saving) + " less than",
      format_choice_phrase(decision, choices[1]),
      choices[0] == analysis::mix_choice ? " alone" : "");
}

std::string describe_confidence(const analysis::Decision& decision) {
  if (!decision.recommendation) {
    return decision.missing_data.empty() ? "" : "Supply them and run `flopworth decide` again.";
  }
  const std::vector<analysis::Choice> choices = analysis::list_choices_by_cost(decision);
  const auto is_projected = [&](analysis::Choice choice) {
    return analysis::get_choice_cost(decision, choice).value_or(analysis::Estimate{}).basis ==
           analysis::Basis::projected;
  };
  std::string text = describe_lead(decision, choices);
  if (is_projected(choices[0])) {
    text += " The speed of the cheapest choice is projected, not measured.";
  } else if (std::ranges::any_of(choices, is_projected)) {
    text += " The speed of at least one other option is projected, not measured.";
  }
  if (decision.mix && !decision.mix->is_optimal) {
    text += " The solver did not prove the mix optimal, so a better mix may exist.";
  }
  return text;
}

std::string describe_expired_quotes(const analysis::Study& study) {
  std::vector<std::string> names;
  for (const analysis::Quote& quote : study.quotes.rows) {
    if (quote.is_expired.value_or(false)) {
      names.push_back(quote.option);
    }
  }
  if (names.empty()) {
    return {};
  }
  return names.size() == 1
             ? std::format("The quote for {} has expired.", names.front())
             : std::format("The quotes for {} have expired.", format_prose_list(names));
}

std::string describe_workload_proxy(const analysis::WorkloadProxy& proxy) {
  analysis::KernelProblem kernel = proxy.kernel;
  kernel.requires_exact_n = true;  // so that the label includes n
  std::string text =
      std::format("{} of its run time is modelled by {}, with {:g} kernel run{} per GPU transfer",
                  format_precise_percent(proxy.offloadable), analysis::format_problem_label(kernel),
                  proxy.reuse, proxy.reuse == 1 ? "" : "s");
  if (const std::optional<double> gib = kernel.working_set_gib) {
    text += std::format(" if {:g} GiB fit in GPU memory", *gib);
  }
  if (proxy.offloadable < 1) {
    text +=
        ". The rest runs on the CPUs and is modelled by " +
        format_prose_list(proxy.host_code | std::views::transform(analysis::format_problem_label));
  }
  return text + ".";
}

std::string describe_sensitivity(const analysis::Study& study, const analysis::Decision& decision) {
  if (decision.stable_ranges.empty()) {
    return {};
  }
  std::string text = "No change to a single input was found that changes the verdict.";
  if (!decision.flip_points.empty()) {
    const analysis::FlipPoint& nearest = decision.flip_points.front();
    text = std::format("The verdict is most sensitive to {}: {} would change it.",
                       format_parameter_label(study, nearest.parameter),
                       format_relative_change(nearest));
  }
  if (const auto truncated_count =
          std::ranges::count_if(decision.stable_ranges, &analysis::StableRange::is_truncated)) {
    text += std::format(
        " The sensitivity analysis reached its solver limit, so {} of {} inputs {} not searched "
        "over the full range.",
        truncated_count, decision.stable_ranges.size(), truncated_count == 1 ? "was" : "were");
  }
  return text;
}

std::string describe_flip_point(const analysis::Study& study, const analysis::Decision& decision,
                                const analysis::FlipPoint& flip) {
  const analysis::StudyParameter& parameter = flip.parameter;
  // Timings vary by a factor whose current value is always 1.
  const std::string origin =
      parameter.kind == analysis::StudyParameter::Kind::timings
          ? ""
          : " from " + format_parameter_value(study, parameter, parameter.current_value);
  return std::format("If {} {}{} to {}, {} becomes the best buy.",
                     format_parameter_label(study, parameter),
                     flip.value > parameter.current_value ? "rises" : "falls", origin,
                     format_parameter_value(study, parameter, flip.value),
                     format_choice_phrase(decision, flip.new_recommendation));
}

std::string describe_stable_range(const analysis::Study& study,
                                  const analysis::StableRange& range) {
  const std::string label = format_parameter_label(study, range.parameter);
  if (range.low == range.high) {
    return std::format("The sensitivity analysis did not vary {}.", label);
  }
  return std::format("The verdict held with {} between {} and {}.", label,
                     format_parameter_value(study, range.parameter, range.low),
                     format_parameter_value(study, range.parameter, range.high));
}

std::string describe_option(const analysis::Study& study, const analysis::Decision& decision,
                            std::size_t option_index) {
  const analysis::Quote& quote = study.quotes.rows[option_index];
  const analysis::OptionEvaluation& option = decision.options[option_index];
  if (option.status == analysis::OptionStatus::reference_only) {
    return std::format("{} is only the speed reference: {}.", option.name, option.reason);
  }
  if (option.status == analysis::OptionStatus::infeasible) {
    return std::format("{} is infeasible: {}.", option.name, option.reason);
  }
  if (quote.price_per_hour) {
    return describe_rental(option);
  }
  std::vector<std::string> sentences;
  if (quote.upgraded_index && option.cost) {
    sentences.push_back(describe_upgrade(study, decision, option_index, *quote.upgraded_index));
  }
  const double site_years = study.site.lifetime_years;
  if (const double years = quote.lifetime_years.value_or(site_years);
      years != site_years && quote.price > 0.0) {
    sentences.push_back(std::format(
        "{} lasts {:g} year{}, so {:.3g} times its price is charged for the study's {:g} year{}.",
        sentences.empty() ? option.name : "It", years, years == 1 ? "" : "s", site_years / years,
        site_years, site_years == 1 ? "" : "s"));
  }
  const analysis::Fleet fleet = option.fleet.value_or(analysis::Fleet{});
  if (fleet.node_count < fleet.max_node_count) {
    sentences.push_back(
        std::format("The limit {} allows {} × {}, but the multi-node jobs can use only {}, so the "
                    "rest are not bought.",
                    fleet.limited_by, fleet.max_node_count, option.name, fleet.node_count));
  }
  if (fleet.occupancy < 1 - min_printed_fraction) {
    sentences.push_back(std::format("The jobs fill {} of the {} nodes on average.",
                                    format_precise_percent(fleet.occupancy, 3), option.name));
  }
  return join(sentences, " ");
}

std::vector<std::string> describe_mix(const analysis::Study& study,
                                      const analysis::Decision& decision) {
  if (!decision.mix) {
    return explain_absent_mix(study, decision);
  }
  const analysis::Mix& mix = *decision.mix;
  std::vector<std::string> sentences{std::format(
      "The {} within the limits is {}. It does the work of {} × {}, at {}.",
      mix.is_optimal ? "fleet with the highest throughput" : "best fleet that the solver found",
      format_mix_nodes(decision, mix), format_significant(mix.throughput.value),
      decision.options[study.baseline_index].name, format_hourly_cost(study, mix.cost))};
  if (mix.parts.size() > 1) {
    for (const analysis::MixPart& part : mix.parts) {
      sentences.push_back(describe_mix_part(study, decision, part));
    }
  }
  const std::string usage = format_prose_list(std::views::zip_transform(
      [](const std::string& used, const std::string& limit) { return used + " of " + limit; },
      format_limits(mix.limits_used, study.site), format_limits(study.limits, study.site)));
  if (!usage.empty()) {
    sentences.push_back(std::format("The fleet uses {}.", usage));
  }
  return sentences;
}

std::vector<std::string> describe_assumptions(const analysis::Study& study) {
  const analysis::Site& site = study.site;
  std::vector<std::string> sentences{
      std::format("A baseline hour is the work that one node of the baseline, {}, does in an hour.",
                  study.quotes.rows[study.baseline_index].option),
      std::format(
          "Costs cover {:g} year{} at {:g}% utilisation, with electricity at {} per kWh and "
          "a PUE of {:g}.",
          site.lifetime_years, site.lifetime_years == 1 ? "" : "s", 100 * site.utilisation,
          append_currency(std::format("{:g}", site.electricity_per_kwh), site), site.pue)};
  if (const std::vector<std::string> limits = format_limits(study.limits, site); !limits.empty()) {
    sentences.push_back(std::format("Limits: {}.", join(limits, ", ")));
  }
  sentences.emplace_back(
      analysis::get_max_job_node_count(study) > 1
          ? "A multi-node job runs on nodes of one type, and nodes that no job can fill do no work."
          : "Each job runs on one node.");
  sentences.emplace_back("The workloads keep their shares of the work on every fleet.");
  return sentences;
}

std::string get_parameter_key(const analysis::StudyParameter& parameter) {
  constexpr std::array keys{"price",       "price_per_hour", "porting_cost",        "seconds",
                            "offloadable", "reuse",          "electricity_per_kwh", "utilisation"};
  return keys.at(std::to_underlying(parameter.kind));
}

std::string format_parameter_label(const analysis::Study& study,
                                   const analysis::StudyParameter& parameter) {
  constexpr std::array labels{"the price of ",
                              "the hourly price of ",
                              "the porting cost of ",
                              "the run time on ",
                              "the offloadable share of ",
                              "the data reuse of ",
                              "the electricity price",
                              "the utilisation"};
  const std::string label = labels.at(std::to_underlying(parameter.kind));
  if (parameter.workload_index) {
    return label + study.workloads[*parameter.workload_index].name;
  }
  return label + (parameter.option_index ? study.quotes.rows[*parameter.option_index].option : "");
}

std::string format_parameter_value(const analysis::Study& study,
                                   const analysis::StudyParameter& parameter, double value) {
  const std::string number = value >= 1000 ? format_integer(value) : std::format("{:.4g}", value);
  using Kind = analysis::StudyParameter::Kind;
  switch (parameter.kind) {
    case Kind::timings:
      return value == 1 ? "the supplied timings" : number + " times the supplied timings";
    case Kind::offloadable:
    case Kind::utilisation:
      return format_precise_percent(value);
    case Kind::reuse:
      return number + (value == 1 ? " run" : " runs") + " per transfer";
    case Kind::electricity_per_kwh:
      return append_currency(number, study.site) + " per kWh";
    default:
      return append_currency(number, study.site);
  }
}

}  // namespace flopworth::reports
