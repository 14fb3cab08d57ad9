// The inputs of a study that the sensitivity analysis varies, and the range of each.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "analysis/purchase/evaluation/evaluation.hpp"

namespace flopworth::analysis {

inline constexpr double min_searched_utilisation = 0.01;

struct StudyParameter {
  enum class Kind {
    price,
    price_per_hour,
    porting_cost,
    timings,  // a factor on all `seconds` of one option
    offloadable,
    reuse,
    electricity_per_kwh,
    utilisation
  };
  Kind kind = Kind::price;
  std::optional<std::size_t> option_index;
  std::optional<std::size_t> workload_index;
  double current_value = 0;

  bool operator==(const StudyParameter&) const = default;
};

struct ParameterRange {
  StudyParameter parameter;
  double low = 0;
  double high = 0;
};

// In descending order of relevance to a buyer, beginning with the price of the best GPU option.
std::vector<ParameterRange> list_parameter_ranges(const Study& study,
                                                  std::span<const OptionPerformance> performances,
                                                  const StudyEvaluation& evaluation);

// `original` is the study before any change.
void set_parameter(Study& study, const Study& original, const StudyParameter& parameter,
                   double value);

// The ratio, at least 1, between `value` and the current value. Infinite if either is 0.
double compute_change_factor(const StudyParameter& parameter, double value);

// Rounds to four significant digits, so that a printed value is exactly the one that was evaluated.
double round_parameter_value(double value);

// Moves `inside` and `outside` together until no rounded value lies between them. `is_outside`
// classifies a value, or returns nullopt to abort, in which case the result is false.
bool bisect_boundary(double& inside, double& outside, const auto& is_outside) {
  constexpr int max_iteration_count = 40;  // next to 0 there is always another rounded value
  for (int i = 0; i < max_iteration_count; ++i) {
    const double middle = round_parameter_value((inside + outside) / 2);
    if ((middle - inside) * (outside - middle) <= 0) {
      break;
    }
    const std::optional<bool> is_middle_outside = is_outside(middle);
    if (!is_middle_outside) {
      return false;
    }
    (*is_middle_outside ? outside : inside) = middle;
  }
  return true;
}

}  // namespace flopworth::analysis
