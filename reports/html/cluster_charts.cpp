#include "reports/html/cluster_charts.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <functional>
#include <iterator>
#include <utility>

#include "reports/document/cluster_blocks.hpp"
#include "results/cluster_summary.hpp"
#include "results/formatting.hpp"

namespace flopworth::reports::html {
namespace {

// A fleet that ran `burn` separately on each node has thousands of files.
constexpr std::size_t max_job_files = 8;

Block make_scaling_chart_block(const results::ProjectedScaling& scaling) {
  Plot plot{.x = {"Nodes", true}, .y = {"Time spent computing, %"}};
  for (std::size_t link = 0; link < results::projected_gigabits.size(); ++link) {
    PlotLine& line = plot.lines.emplace_back(PlotLine{
        std::format("{:g} Gb/s", results::projected_gigabits[link]), analysis::Basis::projected});
    for (std::size_t i = 0; i < results::projected_nodes.size(); ++i) {
      line.vertices.push_back(
          {static_cast<double>(results::projected_nodes[i]), 100 * scaling.weak[i][link]});
    }
  }
  const results::MeasurementResult& row = *scaling.source_row;
  return {.heading = std::format("{} {} on {}, projected", row.benchmark, row.precision,
                                 get_backend_name(row.device)),
          .chart = plot,
          .is_half_width = true};
}

// Plots the rate of each device's first load, those with the largest drop first.
Block make_timeline_block(const results::Results& results) {
  std::vector<const results::BurnRecord*> burns;
  for (const results::BurnRecord& burn : results.burns) {
    if (!burn.timeline.empty() &&
        std::ranges::all_of(burn.timeline, [](const results::BurnPoint& point) {
          return !point.rates.empty() && point.rates.front() > 0;
        })) {
      burns.push_back(&burn);
    }
  }
  const auto get_relative_rate = [](const results::BurnRecord* burn,
                                    const results::BurnPoint& point) {
    return point.rates.front() / burn->timeline.front().rates.front();
  };
  std::ranges::sort(burns, {}, [&](const results::BurnRecord* burn) {
    return get_relative_rate(burn, burn->timeline.back());
  });
  Plot plot{.x = {"Seconds"}, .y = {"Compute rate, % of the initial rate"}};
  for (const results::BurnRecord* burn : burns) {
    PlotLine& line =
        plot.lines.emplace_back(PlotLine{truncate_name(burn->host + " " + burn->device)});
    for (const results::BurnPoint& point : burn->timeline) {
      line.vertices.push_back(
          {std::round(point.seconds * 100) / 100, 100 * get_relative_rate(burn, point)});
    }
  }
  return burns.empty() ? Block{}
                       : Block{.heading = "Rate over time, largest drop first", .chart = plot};
}

Section make_job_section(const analysis::Report& report, Section section,
                         std::vector<Block> (*make_blocks)(const results::Results&),
                         const std::function<void(const results::Results&, Section&)>& add_charts) {
  std::size_t file_count = 0;
  for (const results::NamedResults& file : report.files) {
    std::vector<Block> blocks = make_blocks(*file.results);
    if (!blocks.empty() && ++file_count <= max_job_files) {
      blocks.front().text = file.name;
      std::ranges::move(blocks, std::back_inserter(section.blocks));
      add_charts(*file.results, section);
    }
  }
  if (file_count > max_job_files) {
    section.text = std::format("Only the first {} of {} are shown.", max_job_files,
                               format_count(file_count, "file"));
  }
  return section;
}

}  // namespace

Section make_cluster_section(const analysis::Report& report) {
  return make_job_section(report, {.id = "cluster", .title = "Cluster"}, make_cluster_blocks,
                          [](const results::Results& results, Section& section) {
                            std::ranges::transform(results::summarize_cluster(results).projections,
                                                   std::back_inserter(section.blocks),
                                                   make_scaling_chart_block);
                          });
}

Section make_burn_section(const analysis::Report& report) {
  return make_job_section(report, {.id = "burn", .title = "Burn-in"}, make_burn_blocks,
                          [](const results::Results& results, Section& section) {
                            section.blocks.push_back(make_timeline_block(results));
                          });
}

}  // namespace flopworth::reports::html
