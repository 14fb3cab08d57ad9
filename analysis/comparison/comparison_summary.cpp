#include "analysis/comparison/comparison_summary.hpp"

#include <utility>

#include "analysis/acceptance/matching.hpp"

namespace flopworth::analysis {

std::array<std::size_t, outcome_names.size()> count_outcomes(const RunComparison& comparison) {
  std::array<std::size_t, outcome_names.size()> counts{};
  for (const RowComparison& compared : comparison.rows) {
    ++counts.at(std::to_underlying(compared.outcome));
  }
  return counts;
}

std::optional<double> get_compared_median(const results::MeasurementResult* row,
                                          const results::MeasurementResult* other) {
  return row != nullptr && results::is_measured(*row)
             ? std::optional(get_comparable_metric(*row, other != nullptr ? *other : *row).median)
             : std::nullopt;
}

}  // namespace flopworth::analysis
