#include "analysis/comparison/device_groups.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <functional>
#include <map>
#include <ranges>
#include <string_view>
#include <tuple>
#include <utility>

#include "results/formatting.hpp"
#include "results/measurement_key.hpp"
#include "results/statistics.hpp"

namespace flopworth::analysis {
namespace {

// An insertion-ordered map: returns the element of `items` for `key`, or appends `initial`.
template <class Key, class Item>
Item& find_or_append(std::map<Key, std::size_t>& indices, std::vector<Item>& items, Key key,
                     Item initial) {
  const auto [entry, is_new] = indices.try_emplace(std::move(key), items.size());
  return is_new ? items.emplace_back(std::move(initial)) : items[entry->second];
}

std::optional<double> compute_optional_median(const std::vector<DeviceMeasurement>& measured,
                                              auto get_value) {
  std::vector<double> values;
  for (const DeviceMeasurement& device : measured) {
    if (const std::optional<double> value = std::invoke(get_value, *device.row)) {
      values.push_back(*value);
    }
  }
  return values.empty() ? std::nullopt : std::optional(results::compute_median(std::move(values)));
}

std::vector<GroupMeasurement> collect_measurements(const DeviceGroup& group) {
  using Key = std::tuple<results::MeasurementKey, std::string_view, std::uint64_t, bool>;
  std::map<Key, std::size_t> indices;
  std::vector<GroupMeasurement> measurements;
  for (const GroupedDevice* member : group.members) {
    for (const results::MeasurementResult* row : member->results.rows) {
      GroupMeasurement& measurement = find_or_append(
          indices, measurements,
          Key(results::get_measurement_key(*row), row->unit, row->n, row->in_cache), {row});
      (results::is_measured(*row) ? measurement.measured : measurement.unmeasured)
          .push_back({member, row});
    }
  }
  for (GroupMeasurement& measurement : measurements) {
    std::ranges::stable_sort(measurement.measured, {}, [](const DeviceMeasurement& device) {
      return results::get_median_speed(*device.row);
    });
  }
  return measurements;
}

std::string format_group_name(const DeviceGroup& group, std::size_t number, bool includes_source) {
  const DeviceInfo& device = group.get_device();
  const GroupedDevice& first = *group.members.front();
  std::string name = std::format("[{}] ", number);
  if (includes_source && first.source == group.members.back()->source) {
    name += truncate_name(first.source->name) + ": ";
  }
  name += truncate_name(device.name);
  if (device.backend != "cpu") {
    name += ", " + truncate_name(device.backend);
    name += device.kind == DeviceKind::cpu ? " on the CPU" : "";
  }
  if (const std::string coverage = results::describe_partial_coverage(first.results);
      !coverage.empty()) {
    name += ", only " + coverage;
  }
  return name;
}

// `candidates` are the variants and sizes of one case.
const GroupMeasurement* select_fastest(const std::vector<const GroupMeasurement*>& candidates) {
  std::size_t max_device_count = 0;
  for (const GroupMeasurement* candidate : candidates) {
    max_device_count = std::max(max_device_count, candidate->measured.size());
  }
  if (max_device_count == 0) {
    return candidates.front();
  }
  std::map<std::string_view, const GroupMeasurement*> largest_by_variant;
  for (const GroupMeasurement* candidate : candidates) {
    // A measurement from a minority of the devices does not represent the group.
    if (2 * candidate->measured.size() >= max_device_count) {
      const GroupMeasurement*& largest = largest_by_variant[candidate->first_row->variant];
      if (largest == nullptr || largest->first_row->n < candidate->first_row->n) {
        largest = candidate;
      }
    }
  }
  const auto get_score = [](const GroupMeasurement* candidate) {
    const results::MeasurementResult& row = *candidate->first_row;
    return std::pair(!row.in_cache, results::to_speed(row, candidate->get_median()));
  };
  return std::ranges::max(largest_by_variant | std::views::values, {}, get_score);
}

std::vector<BestMeasurement> select_best_measurements(const DeviceGroup& group,
                                                      std::span<const ProxyBenchmark> proxies) {
  std::map<std::string, std::size_t> indices;
  std::vector<std::vector<const GroupMeasurement*>> candidates;
  for (const GroupMeasurement& measurement : group.measurements) {
    const results::MeasurementResult& row = *measurement.first_row;
    const std::string label =
        results::format_case_label(row) +
        (is_size_specific(row.benchmark, proxies) ? std::format(" at n = {}", row.n) : "");
    find_or_append(indices, candidates, label, {}).push_back(&measurement);
  }
  std::vector<BestMeasurement> best(candidates.size());
  for (const auto& [label, index] : indices) {
    best[index] = {label, select_fastest(candidates[index])};
  }
  return best;
}

// Sets only the groups' members.
std::vector<DeviceGroup> group_identical_devices(std::span<const GroupedDevice> members,
                                                 GroupingScope scope) {
  using Key = std::tuple<const results::NamedResults*, std::string_view, DeviceKind,
                         std::string_view, unsigned, double, std::string>;
  std::map<Key, std::size_t> indices;
  std::vector<DeviceGroup> groups;
  for (const GroupedDevice& member : members) {
    const DeviceInfo& device = *member.results.device;
    // One GPU model is sold with several memory sizes, while identical hosts differ by a few pages.
    const double memory_gib =
        device.kind == DeviceKind::cpu
            ? 0
            : std::round(static_cast<double>(device.memory_bytes) / (1 << 30));
    const Key key(scope == GroupingScope::within_files ? member.source : nullptr, device.backend,
                  device.kind, device.name, device.compute_units, memory_gib,
                  results::describe_partial_coverage(member.results));
    find_or_append(indices, groups, key, {}).members.push_back(&member);
  }
  return groups;
}

}  // namespace

results::MedianInterval DeviceMeasurement::get_metric() const {
  return row->resident ? row->resident->metric : results::MedianInterval{};
}

std::optional<double> GroupMeasurement::compute_median_with_transfers() const {
  return compute_optional_median(measured, [](const results::MeasurementResult& row) {
    return row.with_transfers ? std::optional(row.with_transfers->metric.median) : std::nullopt;
  });
}

std::optional<double> GroupMeasurement::compute_roofline_fraction() const {
  return compute_optional_median(measured, &results::MeasurementResult::fraction_of_limit);
}

double GroupMeasurement::get_median() const {
  return results::compute_median({measured[(measured.size() - 1) / 2].get_metric().median,
                                  measured[measured.size() / 2].get_metric().median});
}

results::MedianInterval GroupMeasurement::get_range() const {
  if (measured.size() == 1) {
    return measured.front().get_metric();
  }
  const auto [low, high] =
      std::minmax({measured.front().get_metric().median, measured.back().get_metric().median});
  return {get_median(), low, high};
}

DeviceInventory::DeviceInventory(std::vector<results::NamedResults> files, GroupingScope scope,
                                 std::span<const ProxyBenchmark> proxies)
    : sources(std::move(files)) {
  for (const results::NamedResults& source : sources) {
    for (results::DeviceResults& results : results::group_by_device(*source.results)) {
      if (!results.rows.empty()) {
        const DeviceInfo& device = *results.device;
        members.push_back({truncate_name(device.host) + " " + truncate_name(device.id), &source,
                           std::move(results)});
      }
    }
  }
  groups = group_identical_devices(members, GroupingScope::within_files);
  if (groups.size() > max_detailed_groups && scope == GroupingScope::across_files) {
    groups = group_identical_devices(members, scope);
    std::ranges::stable_sort(groups, std::greater(),
                             [](const DeviceGroup& group) { return group.members.size(); });
  }
  for (std::size_t index = 0; index < groups.size(); ++index) {
    DeviceGroup& group = groups[index];
    const auto count = static_cast<double>(group.members.size());
    group.name =
        format_group_name(group, index + 1, members.front().source != members.back().source);
    group.title = group.name + (count > 1 ? " (median of " + format_integer(count) + ")" : "");
    if (index < max_detailed_groups) {
      group.measurements = collect_measurements(group);
      group.best_measurements = select_best_measurements(group, proxies);
    }
  }
}

std::span<const DeviceGroup> DeviceInventory::get_detailed_groups() const {
  return std::span(groups).first(std::min(groups.size(), max_detailed_groups));
}

bool is_size_specific(const std::string& benchmark, std::span<const ProxyBenchmark> proxies) {
  const auto proxy = std::ranges::find(proxies, benchmark, &ProxyBenchmark::benchmark);
  return benchmark == results::benchmark_name::transfer ||
         (proxy != proxies.end() && proxy->n_must_match);
}

}  // namespace flopworth::analysis
