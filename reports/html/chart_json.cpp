// Serializes charts for page.js.

#include <nlohmann/json.hpp>

#include "reports/html/page.hpp"

namespace flopworth::reports::html {
namespace {

using nlohmann::json;

json to_chart_array(const auto& items, auto convert) {
  json list = json::array();
  for (const auto& item : items) {
    list.push_back(convert(item));
  }
  return list;
}

json serialize_bar(const std::optional<Bar>& bar) {
  if (!bar) {
    return {};
  }
  return {{"value", bar->estimate.value},
          {"low", bar->estimate.low},
          {"high", bar->estimate.high},
          {"basis", analysis::get_basis_name(bar->estimate.basis)},
          {"text", sanitize_text(bar->text)}};
}

json serialize_bar_group(const BarGroup& group) {
  return {{"label", sanitize_text(group.label)},
          {"bars", to_chart_array(group.bars, serialize_bar)},
          {"isHighlighted", group.is_highlighted}};
}

json serialize_point(const PlotPoint& point) {
  return {{"x", point.x}, {"y", point.y}, {"label", sanitize_text(point.label)}};
}

json serialize_line(const PlotLine& line) {
  return {{"name", sanitize_text(line.name)},
          {"basis", analysis::get_basis_name(line.basis)},
          {"vertices", to_chart_array(line.vertices, serialize_point)},
          {"points", to_chart_array(line.points, serialize_point)}};
}

json serialize_axis(const PlotAxis& axis) {
  return {{"title", sanitize_text(axis.title)}, {"logarithmic", axis.is_logarithmic}};
}

}  // namespace

std::string serialize_chart(const BarChart& chart) {
  return json{{"kind", "bars"},
              {"axis", sanitize_text(chart.axis_title)},
              {"series", to_chart_array(chart.series, sanitize_text)},
              {"groups", to_chart_array(chart.groups, serialize_bar_group)},
              {"stacked", chart.is_stacked},
              {"reference", chart.reference_value ? json(*chart.reference_value) : json()}}
      .dump();
}

std::string serialize_chart(const Plot& plot) {
  const auto serialize_marker = [](const PlotMarker& marker) {
    return serialize_point({marker.x, 0, marker.label});
  };
  return json{{"kind", "plot"},
              {"x", serialize_axis(plot.x)},
              {"y", serialize_axis(plot.y)},
              {"lines", to_chart_array(plot.lines, serialize_line)},
              {"markers", to_chart_array(plot.markers, serialize_marker)}}
      .dump();
}

}  // namespace flopworth::reports::html
