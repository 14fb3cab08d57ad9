// The sections that compare rates between device groups and within each group.

#include <algorithm>
#include <format>
#include <map>
#include <utility>

#include "analysis/comparison/device_comparison.hpp"
#include "reports/html/device_sections.hpp"
#include "results/formatting.hpp"

namespace flopworth::reports::html {
namespace {

constexpr std::size_t groups_per_table = 4;
constexpr std::size_t max_rate_charts = 10;
constexpr std::size_t slowest_per_group = 10;

// Whether `row` has the default case and size, which represent its benchmark in the charts.
bool is_default_case(const results::MeasurementResult& row,
                     std::span<const ProxyBenchmark> proxies) {
  const auto proxy = std::ranges::find(proxies, row.benchmark, &ProxyBenchmark::benchmark);
  if (proxy == proxies.end()) {
    return row.benchmark == results::benchmark_name::peak_flops;
  }
  return (proxy->cases.size() == 1 || row.case_name == proxy->cases.at(0)) &&
         (!proxy->n_must_match || row.n == proxy->default_n);
}

void add_bar(BarChart& chart, const std::string& title,
             const analysis::GroupMeasurement& measurement) {
  const auto series = std::ranges::find(chart.series, measurement.first_row->precision);
  if (series == chart.series.end()) {
    return;
  }
  if (chart.groups.empty() || chart.groups.back().label != title) {
    chart.groups.push_back({title, std::vector<std::optional<Bar>>(chart.series.size())});
  }
  const results::MedianInterval range = measurement.get_range();
  chart.groups.back().bars.at(series - chart.series.begin()) =
      Bar{{range.median, range.low, range.high}, format_significant(range.median)};
}

std::vector<Block> make_rate_charts(const analysis::DeviceInventory& devices,
                                    std::span<const ProxyBenchmark> proxies) {
  std::vector<Block> blocks;
  for (const analysis::DeviceGroup& group : devices.get_detailed_groups()) {
    for (const auto& [label, measurement] : group.best_measurements) {
      const results::MeasurementResult& row = *measurement->first_row;
      if (measurement->measured.empty() || row.in_cache || !is_default_case(row, proxies)) {
        continue;
      }
      const std::string heading =
          std::format("{} {}, in {}", row.benchmark, row.case_name, row.unit);
      auto block = std::ranges::find(blocks, heading, &Block::heading);
      if (block == blocks.end() && blocks.size() < max_rate_charts) {
        block = blocks.insert(block, {.heading = heading,
                                      .chart = BarChart{.series = {"fp32", "fp64"}},
                                      .is_half_width = true});
      }
      if (block != blocks.end()) {
        add_bar(std::get<BarChart>(block->chart), group.title, *measurement);
      }
    }
  }
  return blocks;
}

Cell make_rate_cell(const analysis::GroupMeasurement& measurement) {
  const results::MeasurementResult& row = *measurement.first_row;
  if (measurement.measured.empty()) {
    return format_unmeasured(measurement);
  }
  const results::MedianInterval range = measurement.get_range();
  return {format_with_unit(range.median, row),
          std::format("{}, {}{}{}", format_range(range.low, range.high), row.variant,
                      row.in_cache ? ", in cache" : "",
                      measurement.unmeasured.empty() ? "" : "; " + format_unmeasured(measurement))};
}

Block make_rates_table_block(std::span<const analysis::DeviceGroup> groups) {
  Block block{.table = {{{"Case"}}}};
  std::map<std::string_view, std::size_t> row_indices;
  for (const analysis::DeviceGroup& group : groups) {
    block.table.columns.push_back({group.title, true});
    for (const auto& [label, measurement] : group.best_measurements) {
      const auto [entry, is_new] = row_indices.try_emplace(label, row_indices.size());
      if (is_new) {
        block.table.rows.push_back({label});
      }
      std::vector<Cell>& cells = block.table.rows[entry->second];
      cells.resize(block.table.columns.size());
      cells.back() = make_rate_cell(*measurement);
    }
  }
  return block;
}

}  // namespace

Section make_rates_section(const analysis::DeviceInventory& devices,
                           std::span<const ProxyBenchmark> proxies) {
  Section section{"rates", "Performance by device",
                  "The fastest validated variant on each device, with the data resident. A range "
                  "is the 95% confidence interval of one device, or the minimum and maximum over a "
                  "group. Problem sizes may differ between devices; see “All results”.",
                  make_rate_charts(devices, proxies)};
  const std::span<const analysis::DeviceGroup> groups = devices.get_detailed_groups();
  for (std::size_t first = 0; first < groups.size(); first += groups_per_table) {
    const std::size_t count = std::min(groups_per_table, groups.size() - first);
    section.blocks.push_back(make_rates_table_block(groups.subspan(first, count)));
    section.blocks.back().collapsed_label =
        count == groups.size() ? "Table of all cases"
                               : std::format("Table of all cases, from device [{}]", first + 1);
  }
  return section;
}

Section make_slowest_section(const analysis::DeviceInventory& devices) {
  Section section{"slowest", "Slowest devices",
                  "The devices furthest below the median of their group, each with its worst "
                  "result. Every group has a slowest device; only a large gap indicates a fault."};
  for (const analysis::DeviceGroup& group : devices.get_detailed_groups()) {
    std::vector<analysis::SlowDevice> slow_devices = analysis::find_slow_devices(group);
    slow_devices.resize(std::min(slow_devices.size(), slowest_per_group));
    Block block{.heading = group.name,
                .collapsed_label = std::format("The slowest {} of {}", slow_devices.size(),
                                               format_count(group.members.size(), "device")),
                .table = {{{"Device"},
                           {"Worst case"},
                           {"Result, 95% interval", true},
                           {"Group median", true},
                           {"% of median speed", true}}}};
    for (const auto& [measurement, device, relative_speed] : slow_devices) {
      const results::MeasurementResult& row = *device->row;
      const results::MedianInterval& metric = device->get_metric();
      block.table.rows.push_back(
          {{device->member->name, truncate_name(device->member->source->name)},
           {results::format_case_label(row), std::format("{}, n = {}", row.variant, row.n)},
           {format_with_unit(metric.median, row), format_range(metric.low, metric.high)},
           format_with_unit(measurement->get_median(), row),
           format_percent(relative_speed)});
    }
    if (!slow_devices.empty()) {
      const analysis::SlowDevice& slowest = slow_devices.front();
      block.text = std::format("The slowest is {}, at {} of the group's median speed on {}.",
                               slowest.device->member->name, format_percent(slowest.relative_speed),
                               results::format_case_label(*slowest.device->row));
      section.blocks.push_back(std::move(block));
    }
  }
  return section;
}

}  // namespace flopworth::reports::html
