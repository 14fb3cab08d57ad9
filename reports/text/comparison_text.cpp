#include "reports/text/comparison_text.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <iterator>
#include <ranges>
#include <utility>

#include "analysis/acceptance/matching.hpp"
#include "analysis/comparison/comparison_summary.hpp"
#include "common/join.hpp"
#include "reports/text/document_text.hpp"
#include "results/formatting.hpp"

namespace flopworth::reports {
namespace {

// Indexed by ComparisonVerdict.
constexpr std::array verdict_headings{"PASS", "INCONCLUSIVE: rerun.", "FAIL"};

std::string format_compared_median(const results::MeasurementResult* row,
                                   const results::MeasurementResult* other) {
  if (const std::optional<double> median = analysis::get_compared_median(row, other)) {
    return format_significant(*median);
  }
  return row != nullptr ? results::get_status_name(row->status) : "-";
}

}  // namespace

std::string render_comparison_text(const analysis::RunComparison& comparison) {
  const auto counts = analysis::count_outcomes(comparison);
  std::vector<std::string> count_texts;
  for (const auto& [count, name] : std::views::zip(counts, analysis::outcome_names)) {
    if (count > 0) {
      count_texts.push_back(std::format("{} {}", count, name));
    }
  }
  Block block{
      .heading = std::format("{} Of {}: {}.",
                             verdict_headings.at(std::to_underlying(comparison.get_verdict())),
                             format_count(comparison.rows.size(), "row"), join(count_texts, ", ")),
      .table = {{{"outcome"},
                 {"location"},
                 {"measurement"},
                 {"before", true},
                 {"after", true},
                 {"unit"},
                 {"speed", true},
                 {"threshold", true}}}};
  for (const auto& [applies, text] :
       {std::pair{!comparison.is_earlier_complete,
                  "The earlier run is incomplete, so some rows may not be compared."},
        {!comparison.is_later_complete, "The later run is incomplete."},
        {comparison.has_lost_memory, "A host or device has less memory than before."}}) {
    if (applies) {
      block.items.emplace_back(text);
    }
  }
  std::copy_n(comparison.differences.begin(),
              std::min(comparison.differences.size(), max_printed_rows),
              std::back_inserter(block.items));

  std::vector<analysis::RowComparison> changed_rows;
  std::ranges::copy_if(comparison.rows, std::back_inserter(changed_rows),
                       [](const analysis::RowComparison& row) {
                         return row.outcome < analysis::ComparisonOutcome::unchanged;
                       });
  std::ranges::stable_sort(changed_rows, {}, &analysis::RowComparison::outcome);
  for (const analysis::RowComparison& compared :
       std::span(changed_rows).first(std::min(changed_rows.size(), max_printed_rows))) {
    block.table.rows.push_back(
        {analysis::outcome_names.at(std::to_underlying(compared.outcome)),
         results::format_location_label(compared.get_row()),
         analysis::format_measurement_label(compared.get_row()),
         format_compared_median(compared.before, compared.after),
         format_compared_median(compared.after, compared.before), compared.get_row().unit,
         compared.ratio ? std::format("x{:.2f}", *compared.ratio) : "",
         compared.limits ? format_percent(compared.limits->regression) : ""});
  }
  if (!changed_rows.empty()) {
    block.footnote =
        "threshold: the smallest slowdown that counts as a regression. inconclusive: the slowdown "
        "is below the threshold, or the run had CPU contention; repeat the runs and add them with "
        "--also-after and --also-before. failed: the measurement failed, or its median does not "
        "match its samples.";
  }
  if (changed_rows.size() > max_printed_rows) {
    block.footnote += std::format(" {} more rows are in the JSON output (--output).",
                                  changed_rows.size() - max_printed_rows);
  }
  return render_blocks_text({block});
}

}  // namespace flopworth::reports
