#include "reports/html/device_sections.hpp"

#include <algorithm>
#include <format>
#include <iterator>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "analysis/comparison/device_comparison.hpp"
#include "results/formatting.hpp"

namespace flopworth::reports::html {
namespace {

std::vector<Cell> make_inventory_row(const analysis::DeviceGroup& group) {
  std::set<std::string_view> hosts;
  std::set<std::string_view> files;
  std::set<std::string_view> drivers;
  for (const analysis::GroupedDevice* member : group.members) {
    hosts.insert(member->results.device->host);
    files.insert(member->source->name);
    drivers.insert(member->results.device->driver);
  }
  drivers.erase("");
  const DeviceInfo& device = group.get_device();
  return {{group.name, format_truncated_list(drivers)},
          results::get_kind_name(device.kind),
          format_integer(static_cast<double>(group.members.size())),
          device.compute_units > 0 ? std::to_string(device.compute_units) : "",
          device.memory_bytes > 0 ? format_binary_size(device.memory_bytes) : "",
          {format_truncated_list(hosts), format_truncated_list(files)}};
}

std::string format_row_notes(const analysis::GroupMeasurement& measurement) {
  std::set<std::string_view> notes;
  for (const auto* devices : {&measurement.measured, &measurement.unmeasured}) {
    for (const analysis::DeviceMeasurement& device : *devices) {
      notes.insert({device.row->reason, device.row->source});
      notes.insert(device.row->notes.begin(), device.row->notes.end());
    }
  }
  notes.erase("");
  return format_truncated_list(notes);
}

std::string format_roofline_fraction(const analysis::GroupMeasurement& measurement) {
  return measurement.first_row->in_cache
             ? "cache"
             : measurement.compute_roofline_fraction().transform(format_percent).value_or("");
}

std::vector<Cell> make_result_row(const analysis::GroupMeasurement& measurement,
                                  bool has_several_devices) {
  const results::MeasurementResult& row = *measurement.first_row;
  std::vector<Cell> cells{{results::format_case_label(row), format_row_notes(measurement)},
                          row.variant,
                          row.n > 0 ? std::to_string(row.n) : ""};
  if (measurement.measured.empty()) {
    cells.emplace_back(format_unmeasured(measurement));
    return cells;
  }
  const results::MedianInterval range = measurement.get_range();
  const std::optional<double> with_transfers = measurement.compute_median_with_transfers();
  const bool is_interval = has_several_devices && measurement.measured.size() == 1;
  cells.insert(cells.end(),
               {{format_with_unit(range.median, row), format_unmeasured(measurement)},
                {format_range(range.low, range.high), is_interval ? "95%" : ""},
                with_transfers ? format_significant(*with_transfers) : "",
                format_roofline_fraction(measurement),
                {measurement.measured.front().member->name,
                 "of " + format_integer(static_cast<double>(measurement.measured.size()))}});
  return cells;
}

}  // namespace

Section make_inventory_section(const analysis::DeviceInventory& devices) {
  Section section{"devices", "Devices",
                  "Identical devices are grouped, and every rate is per device. A GPU that was "
                  "measured under two APIs is listed once per API."};
  Block block{.table = {{{"Device and driver"},
                         {"Type"},
                         {"Count", true},
                         {"Threads or compute units", true},
                         {"Memory", true},
                         {"Hosts and source"}}}};
  std::ranges::transform(devices.groups, std::back_inserter(block.table.rows), make_inventory_row);
  if (!devices.groups.empty()) {
    section.blocks.push_back(std::move(block));
  }
  return section;
}

Section make_failures_section(const analysis::DeviceInventory& devices) {
  Section section{"failures", "Failures",
                  "Failed measurements are excluded from all rates and charts."};
  Block block{.table = {{{"Cases"}, {"Status and first reason"}, {"Results", true}, {"Devices"}}}};
  for (const analysis::FailureGroup& failure : analysis::group_failures(devices)) {
    const auto names = failure.members | std::views::transform(&analysis::GroupedDevice::name);
    block.table.rows.push_back(
        {format_truncated_list(failure.cases),
         {results::get_status_name(failure.first_row->status), failure.first_row->reason},
         format_integer(static_cast<double>(failure.row_count)),
         format_truncated_list(names)});
  }
  if (!block.table.rows.empty()) {
    section.blocks.push_back(std::move(block));
  }
  return section;
}

Section make_all_results_section(const analysis::DeviceInventory& devices) {
  Section section{"figures", "All results",
                  "Medians with the data resident on the device. “With transfers” includes upload "
                  "and download. “% of roofline” is relative to the device's measured roofline."};
  for (const analysis::DeviceGroup& group : devices.get_detailed_groups()) {
    const bool has_several_devices = group.members.size() > 1;
    Block block{.heading = group.title,
                .collapsed_label = format_count(group.measurements.size(), "measurement"),
                .table = {{{"Case"},
                           {"Variant"},
                           {"n", true},
                           {"Median", true},
                           {has_several_devices ? "Range over devices" : "95% interval", true},
                           {"With transfers", true},
                           {"% of roofline", true}}}};
    if (has_several_devices) {
      block.table.columns.push_back({"Slowest"});
    }
    for (const analysis::GroupMeasurement& measurement : group.measurements) {
      block.table.rows.push_back(make_result_row(measurement, has_several_devices));
    }
    section.blocks.push_back(std::move(block));
  }
  return section;
}

std::vector<std::string> format_device_warnings(const analysis::DeviceInventory& devices) {
  std::vector<std::string> warnings;
  const auto add_warning = [&](const auto& names, std::string_view text) {
    if (!names.empty()) {
      warnings.push_back(std::format("{}: {}.", text, format_truncated_list(names)));
    }
  };
  std::vector<std::string_view> failed;
  std::vector<std::string_view> partial;
  std::vector<std::string_view> imported;
  std::vector<std::string_view> contended;
  for (const analysis::GroupedDevice& member : devices.members) {
    if (std::ranges::any_of(member.results.rows, results::is_failure,
                            &results::MeasurementResult::status)) {
      failed.push_back(member.name);
    }
    if (std::ranges::any_of(member.results.rows,
                            [](auto* row) { return results::is_imported(*row); })) {
      imported.push_back(member.name);
    }
    if (std::ranges::any_of(member.results.rows,
                            [](auto* row) { return results::is_contended(*row); })) {
      contended.push_back(member.name);
    }
    if (!results::describe_partial_coverage(member.results).empty()) {
      partial.push_back(member.name);
    }
  }
  std::vector<std::string_view> incomplete;
  std::vector<std::string_view> empty;
  for (const auto& [label, results] : devices.sources) {
    if (results->rows.empty() || !results->complete) {
      (results->rows.empty() ? empty : incomplete).push_back(label);
    }
  }
  add_warning(failed, "Measurements failed on " + format_count(failed.size(), "device"));
  add_warning(contended, "CPU contention lowered some results; rerun on an idle host");
  add_warning(partial, "Measured on only some of the host's cores");
  add_warning(imported,
              "Imported results come from another suite and are neither medians nor validated; "
              "estimated results were not measured. Both appear in tables but not in charts");
  add_warning(incomplete, "The run is incomplete, so results are missing");
  add_warning(empty, "No results");
  if (devices.groups.size() > analysis::max_detailed_groups) {
    warnings.push_back(
        std::format("Results are shown for only the first {} of {} device types. Run flopworth "
                    "report on the other files separately.",
                    analysis::max_detailed_groups, devices.groups.size()));
  }
  return warnings;
}

std::string format_with_unit(double value, const results::MeasurementResult& row) {
  return format_significant(value) + "\u00a0" + truncate_name(row.unit);
}

std::string format_unmeasured(const analysis::GroupMeasurement& measurement) {
  std::map<std::string, std::size_t> counts;
  for (const auto& [member, row] : measurement.unmeasured) {
    ++counts[row->imported_value ? results::get_origin_name(row->origin) + " " +
                                       format_with_unit(row->imported_value.value_or(0), *row)
                                 : results::get_status_name(row->status)];
  }
  std::vector<std::string> texts;
  texts.reserve(counts.size());
  for (const auto& [text, count] : counts) {
    texts.push_back(count > 1 || !measurement.measured.empty() ? std::format("{} ({})", text, count)
                                                               : text);
  }
  return format_truncated_list(texts);
}

}  // namespace flopworth::reports::html
