#include "analysis/purchase/sensitivity/parameters.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <format>
#include <limits>

#include "common/names.hpp"

namespace flopworth::analysis {
namespace {

using Kind = StudyParameter::Kind;

// Prices and timings are varied by this factor in both directions.
constexpr double range_factor = 10;
constexpr double max_searched_reuse = 1e6;
// Timings are varied for this many of the most relevant options, and for the recommended ones.
constexpr std::size_t timing_option_count = 3;

ParameterRange make_symmetric_range(const StudyParameter& parameter) {
  return {parameter, round_parameter_value(parameter.current_value / range_factor),
          round_parameter_value(parameter.current_value * range_factor)};
}

// The result only orders the search, so the option's name is sufficient evidence.
bool is_likely_gpu_option(const Quote& quote, const OptionPerformance& performance) {
  return quote.gpus.value_or(0) > 0 || !quote.gpu.empty() ||
         to_lower_case(quote.option).contains("gpu") ||
         std::ranges::any_of(performance.workloads,
                             [](const WorkloadTime& time) { return time.gpu.has_value(); });
}

bool is_recommended(const StudyEvaluation& evaluation, std::size_t option_index) {
  return evaluation.recommendation == option_index ||
         (evaluation.recommendation == mix_choice && evaluation.mix &&
          std::ranges::contains(evaluation.mix->parts, option_index, &MixPart::option_index));
}

// The best GPU option, the other options by cost, and then the infeasible ones.
std::vector<std::size_t> order_options_by_relevance(const Study& study,
                                                    std::span<const OptionPerformance> performances,
                                                    const StudyEvaluation& evaluation) {
  std::vector<std::size_t> option_indices = evaluation.ranking;
  for (std::size_t option_index = 0; option_index < evaluation.options.size(); ++option_index) {
    if (evaluation.options[option_index].status == OptionStatus::infeasible) {
      option_indices.push_back(option_index);
    }
  }
  const auto gpu = std::ranges::find_if(option_indices, [&](std::size_t option_index) {
    return is_likely_gpu_option(study.quotes.rows[option_index], performances[option_index]);
  });
  if (gpu != option_indices.end()) {
    std::rotate(option_indices.begin(), gpu, gpu + 1);
  }
  return option_indices;
}

void add_price_range(const Quote& quote, std::size_t option_index,
                     std::vector<ParameterRange>& ranges) {
  if (quote.price > 0.0) {
    ranges.push_back(
        make_symmetric_range({Kind::price, option_index, {}, quote.price.value_or(0)}));
  } else if (quote.price_per_hour) {
    ranges.push_back(
        make_symmetric_range({Kind::price_per_hour, option_index, {}, *quote.price_per_hour}));
  }
}

void add_site_ranges(const Study& study, std::vector<ParameterRange>& ranges) {
  const Site& site = study.site;
  if (const double price = site.electricity_per_kwh; price > 0) {
    ranges.push_back({{Kind::electricity_per_kwh, {}, {}, price},
                      0,
                      round_parameter_value(2 * range_factor * price)});
  }
  ranges.push_back({{Kind::utilisation, {}, {}, site.utilisation},
                    std::min(min_searched_utilisation, site.utilisation),
                    1});
}

void add_proxy_ranges(const Study& study, std::span<const OptionPerformance> performances,
                      std::vector<ParameterRange>& ranges) {
  for (std::size_t w = 0; w < study.workloads.size(); ++w) {
    const std::optional<WorkloadProxy>& proxy = study.workloads[w].proxy;
    if (!proxy) {
      continue;
    }
    const double min_offloadable = proxy->kernel_runs ? std::min(0.01, proxy->offloadable) : 0;
    ranges.push_back({{Kind::offloadable, {}, w, proxy->offloadable}, min_offloadable, 1});
    if (std::ranges::any_of(performances, [&](const OptionPerformance& performance) {
          return performance.workloads[w].gpu.has_value();
        })) {
      ranges.push_back({{Kind::reuse, {}, w, proxy->reuse},
                        std::min(1.0, proxy->reuse),
                        std::max(max_searched_reuse, proxy->reuse)});
    }
  }
}

// A porting cost of 0 is varied too if the option is recommended, since buyers often omit it.
void add_porting_range(const Study& study, const StudyEvaluation& evaluation,
                       std::size_t option_index, std::vector<ParameterRange>& ranges) {
  const double porting = study.quotes.rows[option_index].porting_cost.value_or(0);
  const std::optional<Fleet>& fleet = evaluation.options[option_index].fleet;
  const double fleet_cost = fleet && !fleet->limited_by.empty() ? fleet->get_total_cost() : 0;
  const double max_porting_cost = std::max(range_factor * porting, fleet_cost);
  if (max_porting_cost > 0 && (porting > 0 || (option_index != study.baseline_index &&
                                               is_recommended(evaluation, option_index)))) {
    ranges.push_back({{Kind::porting_cost, option_index, {}, porting},
                      0,
                      round_parameter_value(max_porting_cost)});
  }
}

}  // namespace

std::vector<ParameterRange> list_parameter_ranges(const Study& study,
                                                  std::span<const OptionPerformance> performances,
                                                  const StudyEvaluation& evaluation) {
  const std::vector<std::size_t> option_indices =
      order_options_by_relevance(study, performances, evaluation);
  std::vector<ParameterRange> ranges;
  add_price_range(study.quotes.rows[option_indices.front()], option_indices.front(), ranges);
  add_site_ranges(study, ranges);
  add_proxy_ranges(study, performances, ranges);
  for (std::size_t position = 0; position < option_indices.size(); ++position) {
    const std::size_t option_index = option_indices[position];
    if (position > 0) {
      add_price_range(study.quotes.rows[option_index], option_index, ranges);
    }
    add_porting_range(study, evaluation, option_index, ranges);
    const bool is_timed = std::ranges::any_of(study.workloads, [&](const Workload& workload) {
      return workload.seconds.contains(option_index);
    });
    if (is_timed && option_index != study.baseline_index &&
        (position < timing_option_count || is_recommended(evaluation, option_index))) {
      ranges.push_back(make_symmetric_range({Kind::timings, option_index, {}, 1}));
    }
  }
  return ranges;
}

void set_parameter(Study& study, const Study& original, const StudyParameter& parameter,
                   double value) {
  const std::size_t option_index = parameter.option_index.value_or(0);
  Quote& quote = study.quotes.rows[option_index];
  std::optional<WorkloadProxy>& proxy = study.workloads[parameter.workload_index.value_or(0)].proxy;
  switch (parameter.kind) {
    case Kind::price:
      quote.price = value;
      break;
    case Kind::price_per_hour:
      quote.price_per_hour = value;
      break;
    case Kind::porting_cost:
      quote.porting_cost = value;
      break;
    case Kind::timings:
      for (std::size_t w = 0; w < study.workloads.size(); ++w) {
        if (original.workloads[w].seconds.contains(option_index)) {
          study.workloads[w].seconds[option_index] =
              value * original.workloads[w].seconds.at(option_index);
        }
      }
      break;
    case Kind::offloadable:
    case Kind::reuse:
      if (proxy) {
        (parameter.kind == Kind::reuse ? proxy->reuse : proxy->offloadable) = value;
      }
      break;
    case Kind::electricity_per_kwh:
      study.site.electricity_per_kwh = value;
      break;
    case Kind::utilisation:
      study.site.utilisation = value;
      break;
  }
}

double compute_change_factor(const StudyParameter& parameter, double value) {
  const auto [smaller, larger] = std::minmax(value, parameter.current_value);
  return smaller > 0 ? larger / smaller : std::numeric_limits<double>::infinity();
}

double round_parameter_value(double value) {
  const std::string digits = std::format("{:.3e}", value);
  std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return value;
}

}  // namespace flopworth::analysis
