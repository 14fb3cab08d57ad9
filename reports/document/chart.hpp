// The data of bar charts and line plots. reports/html/page.js draws them without computing values.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/model/estimate.hpp"

namespace flopworth::reports {

struct Bar {
  analysis::Estimate estimate;  // its range is drawn as a whisker, and its basis as the fill
  std::string text;             // drawn at the end of the bar
};

// A label with one optional bar per series.
struct BarGroup {
  std::string label;
  std::vector<std::optional<Bar>> bars;
  bool is_highlighted = false;
};

struct BarChart {
  std::string axis_title;
  std::vector<std::string> series;  // empty if each group has one bar
  std::vector<BarGroup> groups;
  bool is_stacked = false;                // shows only the last bar's text
  std::optional<double> reference_value;  // drawn as a dashed line
};

struct PlotPoint {
  double x = 0;
  double y = 0;
  std::string label;
};

// A polyline, and labelled points in the same colour.
struct PlotLine {
  std::string name;
  analysis::Basis basis = analysis::Basis::measured;
  std::vector<PlotPoint> vertices;  // a non-finite y leaves a gap
  std::vector<PlotPoint> points;
};

// A vertical line.
struct PlotMarker {
  double x = 0;
  std::string label;
};

struct PlotAxis {
  std::string title;
  bool is_logarithmic = false;
};

struct Plot {
  PlotAxis x;
  PlotAxis y;
  std::vector<PlotLine> lines;
  std::vector<PlotMarker> markers;
};

}  // namespace flopworth::reports
