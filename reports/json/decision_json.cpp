#include "reports/json/decision_json.hpp"

#include <array>
#include <utility>

#include "reports/document/decision_sentences.hpp"
#include "reports/json/estimate_json.hpp"
#include "reports/json/hardware_json.hpp"

namespace flopworth::reports {
namespace {

// Indexed by OptionStatus, Confidence and OwnershipBreakEven::Condition.
constexpr std::array option_status_names{"ranked", "yardstick", "infeasible", "insufficient_data"};
constexpr std::array confidence_names{"clear", "too_close", "insufficient_data"};
constexpr std::array ownership_names{"always", "never", "above", "below"};

results::Json serialize_kernel_rate(const analysis::KernelRate& kernel) {
  return {{"rate", kernel.rate}, {"unit", kernel.unit}, {"source", kernel.source}};
}

results::Json serialize_workload(const analysis::Workload& workload,
                                 const analysis::WorkloadTime& time) {
  return {
      {"name", workload.name},
      {"share", workload.share},
      {"relative_time", results::to_json_or_null(time.relative_time, &analysis::Estimate::value)},
      {"basis", results::to_json_or_null(time.relative_time, serialize_basis)},
      {"seconds", results::to_json_or_null(time.supplied_seconds)},
      {"cpu", results::to_json_or_null(time.cpu, serialize_kernel_rate)},
      {"gpu", results::to_json_or_null(time.gpu, serialize_kernel_rate)}};
}

results::Json serialize_node_cost(const analysis::NodeCost& cost) {
  return {
      {"hardware", cost.hardware}, {"support", cost.support}, {"electricity", cost.electricity}};
}

results::Json serialize_ownership(const analysis::OwnershipBreakEven& ownership) {
  const bool has_threshold =
      ownership.condition == analysis::OwnershipBreakEven::Condition::above ||
      ownership.condition == analysis::OwnershipBreakEven::Condition::below;
  return {{"wins", ownership_names.at(std::to_underlying(ownership.condition))},
          {"utilisation", has_threshold ? results::Json(ownership.utilisation) : results::Json()}};
}

results::Json serialize_each(const auto& items, const auto& serialize) {
  results::Json array = results::Json::array();
  for (const auto& item : items) {
    array.push_back(serialize(item));
  }
  return array;
}

results::Json serialize_option(const analysis::Study& study, const analysis::Decision& decision,
                               std::size_t option_index) {
  const analysis::OptionEvaluation& option = decision.options[option_index];
  const std::optional<analysis::Estimate>& speedup = option.performance.speedup;
  results::Json workloads = results::Json::array();
  for (std::size_t i = 0; i < study.workloads.size(); ++i) {
    workloads.push_back(serialize_workload(study.workloads[i], option.performance.workloads[i]));
  }
  return {
      {"name", option.name},
      {"basis", results::to_json_or_null(option.cost ? option.cost : speedup, serialize_basis)},
      {"node_tco",
       results::to_json_or_null(
           option.fleet, [](const analysis::Fleet& fleet) { return fleet.node_cost.get_total(); })},
      {"speedup", results::to_json_or_null(speedup, &analysis::Estimate::value)},
      {"nodes", results::to_json_or_null(option.fleet, &analysis::Fleet::node_count)},
      {"cost_per_baseline_hour", results::to_json_or_null(option.cost, &analysis::Estimate::value)},
      {"status", option_status_names.at(std::to_underlying(option.status))},
      {"reason", results::to_json_or_null(option.reason)},
      {"speedup_range", results::to_json_or_null(speedup, serialize_range)},
      {"cost_range", results::to_json_or_null(option.cost, serialize_range)},
      {"node_tco_parts", results::to_json_or_null(option.fleet,
                                                  [](const analysis::Fleet& fleet) {
                                                    return serialize_node_cost(fleet.node_cost);
                                                  })},
      {"limited_by", results::to_json_or_null(option.fleet ? option.fleet->limited_by : "")},
      {"payback_years", results::to_json_or_null(option.payback_years)},
      {"owning", results::to_json_or_null(option.ownership_break_even, serialize_ownership)},
      {"vendor", results::to_json_or_null(study.quotes.rows[option_index].vendor)},
      {"expired", results::to_json_or_null(study.quotes.rows[option_index].is_expired)},
      {"remark", results::to_json_or_null(describe_option(study, decision, option_index))},
      {"arithmetic", format_cost_formulas(study, decision, option_index)},
      {"workloads", workloads}};
}

results::Json serialize_mix(const analysis::Study& study, const analysis::Decision& decision,
                            const analysis::Mix& mix) {
  results::Json nodes = results::Json::object();
  results::Json workloads = results::Json::object();
  for (const analysis::MixPart& part : mix.parts) {
    const std::string& name = decision.options[part.option_index].name;
    nodes[name] = part.node_count;
    for (std::size_t i = 0; i < part.workload_fractions.size(); ++i) {
      if (part.workload_fractions[i] > 0) {
        workloads[study.workloads[i].name][name] = part.workload_fractions[i];
      }
    }
  }
  results::Json parts = serialize_node_cost(mix.total_node_cost);
  parts["porting"] = mix.porting_cost;
  return {{"nodes", nodes},
          {"throughput", mix.throughput.value},
          {"cost_per_baseline_hour", mix.cost.value},
          {"basis", serialize_basis(mix.cost)},
          {"exact", mix.is_optimal},
          {"throughput_range", serialize_range(mix.throughput)},
          {"cost_range", serialize_range(mix.cost)},
          {"cost_parts", parts},
          {"limits_used",
           {{"budget", results::to_json_or_null(mix.limits_used.budget)},
            {"power_kw", results::to_json_or_null(mix.limits_used.power_kw)},
            {"rack_units", results::to_json_or_null(mix.limits_used.rack_units)}}},
          {"workloads", workloads},
          {"arithmetic", format_cost_formulas(study, decision, analysis::mix_choice)}};
}

// The fields that identify a parameter, followed by `extra_fields`.
results::Json serialize_parameter(const analysis::Study& study,
                                  const analysis::StudyParameter& parameter,
                                  const results::Json& extra_fields) {
  results::Json fields{
      {"parameter", get_parameter_key(parameter)},
      {"option", results::to_json_or_null(parameter.option_index,
                                          [&](std::size_t option_index) {
                                            return study.quotes.rows[option_index].option;
                                          })},
      {"workload",
       results::to_json_or_null(parameter.workload_index,
                                [&](std::size_t i) { return study.workloads[i].name; })},
      {"current", parameter.current_value}};
  fields.update(extra_fields);
  return fields;
}

results::Json serialize_flip_point(const analysis::Study& study, const analysis::Decision& decision,
                                   const analysis::FlipPoint& flip) {
  return serialize_parameter(
      study, flip.parameter,
      {{"value", flip.value},
       {"holds_at", flip.last_stable_value},
       {"direction", flip.value > flip.parameter.current_value ? "above" : "below"},
       {"to", analysis::get_choice_name(decision, flip.new_recommendation)},
       {"text", describe_flip_point(study, decision, flip)}});
}

results::Json serialize_stable_range(const analysis::Study& study,
                                     const analysis::StableRange& range) {
  return serialize_parameter(study, range.parameter,
                             {{"low", range.low},
                              {"high", range.high},
                              {"flips", range.has_flip_point},
                              {"cut_short", range.is_truncated},
                              {"text", describe_stable_range(study, range)}});
}

results::Json serialize_curve(const analysis::Study& study, const analysis::Decision& decision,
                              const analysis::CostCurve& curve) {
  results::Json costs = results::Json::object();
  for (const analysis::CostCurve::Series& series : curve.series) {
    costs[analysis::get_choice_name(decision, series.choice)] = serialize_each(
        series.costs,
        [](const std::optional<double>& cost) { return results::to_json_or_null(cost); });
  }
  return serialize_parameter(
      study, curve.parameter,
      {{"logarithmic", curve.is_logarithmic}, {"values", curve.values}, {"costs", costs}});
}

results::Json serialize_missing_data(const analysis::MissingData& missing) {
  return {
      {"option", missing.option}, {"what", missing.descriptions}, {"commands", missing.commands}};
}

}  // namespace

std::string render_decision_json(const analysis::Study& study, const analysis::Decision& decision) {
  const auto name = [&](analysis::Choice choice) {
    return analysis::get_choice_name(decision, choice);
  };
  results::Json options = results::Json::array();
  for (std::size_t option_index = 0; option_index < decision.options.size(); ++option_index) {
    options.push_back(serialize_option(study, decision, option_index));
  }
  const auto mix = [&](const analysis::Mix& item) { return serialize_mix(study, decision, item); };
  const auto flip = [&](const analysis::FlipPoint& item) {
    return serialize_flip_point(study, decision, item);
  };
  const auto stable_range = [&](const analysis::StableRange& item) {
    return serialize_stable_range(study, item);
  };
  const auto curve = [&](const analysis::CostCurve& item) {
    return serialize_curve(study, decision, item);
  };
  const auto part = [](const analysis::Part* item) { return serialize_part(*item); };
  return results::format_json(
      {{"schema", "flopworth.decision/1"},
       {"title", results::to_json_or_null(study.title)},
       {"note", results::to_json_or_null(study.note)},
       {"currency", results::to_json_or_null(study.site.currency)},
       {"baseline", name(study.baseline_index)},
       {"verdict",
        {{"recommendation", results::to_json_or_null(decision.recommendation, name)},
         {"best_single", results::to_json_or_null(decision.best_single, name)},
         {"confidence", confidence_names.at(std::to_underlying(decision.confidence))},
         {"too_close", serialize_each(decision.close_rivals, name)}}},
       {"sentences",
        {{"verdict", describe_verdict(study, decision)},
         {"confidence", results::to_json_or_null(describe_confidence(decision))},
         {"sensitivity", results::to_json_or_null(describe_sensitivity(study, decision))},
         {"mix", describe_mix(study, decision)},
         {"assumptions", describe_assumptions(study)}}},
       {"options", options},
       {"best_mix", results::to_json_or_null(decision.mix, mix)},
       {"flip_points", serialize_each(decision.flip_points, flip)},
       {"steady_ranges", serialize_each(decision.stable_ranges, stable_range)},
       {"curves", serialize_each(decision.curves, curve)},
       {"projected_parts", serialize_each(decision.projected_parts, part)},
       {"missing", serialize_each(decision.missing_data, serialize_missing_data)},
       {"notes", decision.notes}});
}

}  // namespace flopworth::reports
