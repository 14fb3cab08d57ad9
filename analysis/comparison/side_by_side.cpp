#include "analysis/comparison/side_by_side.hpp"

#include <map>
#include <ranges>
#include <set>
#include <string>
#include <string_view>
#include <tuple>

#include "analysis/comparison/device_groups.hpp"
#include "results/formatting.hpp"
#include "results/measurement_key.hpp"

namespace flopworth::analysis {
namespace {

std::set<std::string_view> find_benchmarks_matched_by_size(
    std::span<const DeviceColumn> devices, std::span<const ProxyBenchmark> proxies) {
  std::set<std::string_view> benchmarks;
  for (const DeviceColumn& device : devices) {
    std::set<results::MeasurementKey> keys;
    for (const results::MeasurementResult* row : device.results.rows) {
      if (!keys.insert(results::get_measurement_key(*row)).second ||
          is_size_specific(row->benchmark, proxies)) {
        benchmarks.insert(row->benchmark);
      }
    }
  }
  return benchmarks;
}

}  // namespace

std::vector<MatchedRows> match_device_rows(std::span<const DeviceColumn> devices,
                                           std::span<const ProxyBenchmark> proxies) {
  const std::set<std::string_view> matched_by_size =
      find_benchmarks_matched_by_size(devices, proxies);
  std::map<std::string, std::size_t> case_indices;
  std::map<std::tuple<std::size_t, std::uint64_t, std::string_view, std::string_view>, MatchedRows>
      matches;
  for (const auto& [device_index, device] : std::views::enumerate(devices)) {
    for (const results::MeasurementResult* row : device.results.rows) {
      const std::size_t case_index =
          case_indices.try_emplace(results::format_case_label(*row), case_indices.size())
              .first->second;
      MatchedRows& match =
          matches[{case_index, matched_by_size.contains(row->benchmark) ? row->n : 0, row->variant,
                   row->unit}];
      if (match.first_row == nullptr) {
        match.first_row = row;
        match.rows_by_device.resize(devices.size());
      }
      match.has_varying_size = match.has_varying_size || match.first_row->n != row->n;
      match.rows_by_device[device_index].push_back(row);
    }
  }
  return matches | std::views::values | std::views::as_rvalue | std::ranges::to<std::vector>();
}

}  // namespace flopworth::analysis
