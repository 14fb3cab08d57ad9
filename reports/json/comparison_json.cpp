#include "reports/json/comparison_json.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <iterator>
#include <utility>

#include "analysis/comparison/comparison_summary.hpp"
#include "common/join_and_release.hpp"
#include "results/json_values.hpp"

namespace flopworth::reports {
namespace {

// Indexed by ComparisonVerdict.
constexpr std::array verdict_names{"pass", "inconclusive", "fail"};

std::string serialize_row_comparison(const analysis::RowComparison& compared) {
  const results::MeasurementResult& row = compared.get_row();
  return results::format_json_line(
      {{"host", row.host},
       {"device", row.device},
       {"peer", results::to_json_or_null(row.peer)},
       {"benchmark", row.benchmark},
       {"case", row.case_name},
       {"precision", row.precision},
       {"variant", row.variant},
       {"n", row.n},
       {"ranks", row.rank_count},
       {"unit", row.unit},
       {"before",
        results::to_json_or_null(analysis::get_compared_median(compared.before, compared.after))},
       {"after",
        results::to_json_or_null(analysis::get_compared_median(compared.after, compared.before))},
       {"ratio", results::to_json_or_null(compared.ratio)},
       {"threshold", results::to_json_or_null(
                         compared.limits.transform([](auto limits) { return limits.regression; }))},
       {"pass_threshold", results::to_json_or_null(
                              compared.limits.transform([](auto limits) { return limits.pass; }))},
       {"outcome", analysis::outcome_names.at(std::to_underlying(compared.outcome))}});
}

}  // namespace

std::string render_comparison_json(const analysis::RunComparison& comparison) {
  results::Json counts = results::Json::object();
  for (std::size_t i = 0; const std::size_t count : analysis::count_outcomes(comparison)) {
    counts[analysis::outcome_names.at(i++)] = count;
  }
  std::vector<std::string> rows;
  std::ranges::transform(comparison.rows, std::back_inserter(rows), serialize_row_comparison);
  const analysis::ComparisonVerdict verdict = comparison.get_verdict();
  return join_and_release(
      std::format(R"({{"schema":"flopworth.comparison/1","passed":{},"verdict":"{}","counts":{},)"
                  "\n\"differences\":{},\n\"rows\":[\n",
                  verdict == analysis::ComparisonVerdict::pass,
                  verdict_names.at(std::to_underlying(verdict)), results::format_json_line(counts),
                  results::format_json_line(comparison.differences)),
      std::move(rows), ",\n", "]}\n");
}

}  // namespace flopworth::reports
