// The section that plots costs against each study parameter and lists the flip points.

#include <algorithm>
#include <cctype>
#include <format>
#include <limits>
#include <utility>

#include "common/join.hpp"
#include "reports/document/decision_sentences.hpp"
#include "reports/html/decision_sections.hpp"
#include "results/formatting.hpp"

namespace flopworth::reports::html {
namespace {

using Kind = analysis::StudyParameter::Kind;

struct AxisScale {
  std::string unit;
  double factor = 1;
};

AxisScale get_axis_scale(const analysis::Study& study, const analysis::StudyParameter& parameter) {
  const std::string currency = study.site.currency.empty() ? "Currency units" : study.site.currency;
  switch (parameter.kind) {
    case Kind::timings:
      return {"Factor on the supplied timings"};
    case Kind::offloadable:
    case Kind::utilisation:
      return {"Percent", 100};
    case Kind::reuse:
      return {"Runs per transfer"};
    case Kind::electricity_per_kwh:
      return {currency + " per kWh"};
    default:
      return {currency};
  }
}

// Whether `series` is anywhere within max_cost_ratio of the cheapest. A line that never is would
// stretch the y axis and hide the crossings of the others.
bool is_near_cheapest(const analysis::CostCurve& curve, const analysis::CostCurve::Series& series) {
  constexpr double max_cost_ratio = 2.5;
  for (std::size_t i = 0; i < series.costs.size(); ++i) {
    const auto is_far_below = [&](const analysis::CostCurve::Series& other) {
      return other.costs[i] && series.costs[i] > max_cost_ratio * other.costs[i].value_or(0);
    };
    if (series.costs[i] && std::ranges::none_of(curve.series, is_far_below)) {
      return true;
    }
  }
  return false;
}

Block make_curve_block(const analysis::Study& study, const analysis::Decision& decision,
                       const analysis::CostCurve& curve) {
  const analysis::StudyParameter& parameter = curve.parameter;
  const auto [unit, factor] = get_axis_scale(study, parameter);
  std::string label = format_parameter_label(study, parameter);
  label.front() = static_cast<char>(std::toupper(label.front()));
  Block block{
      .heading = label, .collapsed_label = "Table", .table = {{{unit}}}, .is_half_width = true};
  Plot plot{{unit, curve.is_logarithmic}, {format_cost_axis_title(study)}};
  plot.markers.push_back({factor * parameter.current_value, "current"});
  for (const analysis::FlipPoint& flip : decision.flip_points) {
    if (flip.parameter == parameter) {
      plot.markers.push_back(
          {factor * flip.value,
           "flips to " + analysis::get_choice_name(decision, flip.new_recommendation)});
    }
  }
  for (const double value : curve.values) {
    block.table.rows.push_back({{format_significant(factor * value, 4),
                                 value == parameter.current_value ? "current" : ""}});
  }
  const bool has_close_series =
      std::ranges::count_if(curve.series, [&](const analysis::CostCurve::Series& series) {
        return is_near_cheapest(curve, series);
      }) > 1;
  std::vector<std::string> omitted_names;
  for (const analysis::CostCurve::Series& series : curve.series) {
    const auto& [choice, costs] = series;
    const analysis::Basis basis = get_cost_basis(decision, choice);
    PlotLine line{analysis::get_choice_name(decision, choice), basis};
    block.table.columns.push_back({append_basis(line.name, basis), true});
    for (std::size_t i = 0; i < costs.size(); ++i) {
      const std::optional<double> cost = costs[i];
      line.vertices.push_back(
          {factor * curve.values[i], cost.value_or(std::numeric_limits<double>::quiet_NaN())});
      block.table.rows[i].emplace_back(cost ? format_significant(*cost) : "");
    }
    if (has_close_series && !is_near_cheapest(curve, series)) {
      omitted_names.push_back(line.name);
    } else {
      plot.lines.push_back(std::move(line));
    }
  }
  if (!omitted_names.empty()) {
    block.text =
        std::format("Omitted from the chart as far more expensive: {}.", join(omitted_names, ", "));
  }
  block.chart = std::move(plot);
  return block;
}

}  // namespace

Cell make_flip_point_cell(const analysis::Study& study, const analysis::Decision& decision,
                          const analysis::FlipPoint& flip) {
  return {
      describe_flip_point(study, decision, flip), "",
      std::max(get_cost_basis(decision, decision.recommendation.value_or(flip.new_recommendation)),
               get_cost_basis(decision, flip.new_recommendation))};
}

Section make_break_even_section(const analysis::Study& study, const analysis::Decision& decision) {
  Section section{"break-even", "Break-even analysis",
                  "Each chart varies one parameter and keeps the others fixed. The lowest line is "
                  "the cheapest choice, and a flip point is a value at which the verdict changes. "
                  "Lines have steps because node counts are integers."};
  Block flip_points{.heading = "All flip points, nearest first"};
  for (const analysis::FlipPoint& flip : decision.flip_points) {
    flip_points.items.push_back(make_flip_point_cell(study, decision, flip));
  }
  Block stable_ranges;
  for (const analysis::StableRange& range : decision.stable_ranges) {
    if (!range.has_flip_point) {
      stable_ranges.items.emplace_back(describe_stable_range(study, range));
    }
  }
  stable_ranges.collapsed_label =
      format_count(stable_ranges.items.size(), "parameter") + " that did not change the verdict";
  for (const analysis::CostCurve& curve : decision.curves) {
    section.blocks.push_back(make_curve_block(study, decision, curve));
  }
  for (Block* list : {&flip_points, &stable_ranges}) {
    if (!list->items.empty()) {
      section.blocks.push_back(std::move(*list));
    }
  }
  return section;
}

}  // namespace flopworth::reports::html
