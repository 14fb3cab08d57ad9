// The rates and sensor readings of a `burn` results file.

#include <algorithm>
#include <format>
#include <iterator>

#include "reports/document/cluster_blocks.hpp"
#include "results/device_results.hpp"
#include "results/formatting.hpp"
#include "results/placement_warnings.hpp"

namespace flopworth::reports {
namespace {

std::string format_sensor_value(double value) {
  return value > 0 ? format_significant(value) : "-";
}

std::string format_error_count(std::optional<std::uint64_t> count) {
  return count ? std::to_string(*count) : "-";
}

std::vector<Cell> make_sensor_cells(const results::BurnRecord& burn) {
  std::string throttled;
  for (const auto& [reason, seconds] : burn.throttled_seconds) {
    throttled += std::format("{}{} {}", throttled.empty() ? "" : ", ", reason,
                             format_percent(seconds / (burn.seconds + burn.stalled_seconds)));
  }
  std::string clocks = "-";
  if (!burn.timeline.empty() && burn.timeline.front().clock_mhz > 0) {
    const auto [low, high] = std::ranges::minmax(burn.timeline, {}, &results::BurnPoint::clock_mhz);
    clocks = format_range(low.clock_mhz, high.clock_mhz);
  }
  return {burn.host + " " + burn.device,
          format_significant(burn.seconds),
          format_binary_size(burn.memory_bytes),
          std::format("{:.1f}", burn.memory_sweeps),
          format_integer(static_cast<double>(burn.iteration_count)),
          format_sensor_value(burn.watts),
          format_sensor_value(burn.joules / 3600),
          format_sensor_value(burn.peak_celsius),
          clocks,
          burn.link_width > 0 ? std::format("x{}", burn.link_width) : "-",
          format_error_count(burn.corrected_errors),
          throttled};
}

}  // namespace

std::vector<Block> make_burn_blocks(const results::Results& results) {
  if (results.burns.empty()) {
    return {};
  }
  Block rates{.table = {{{"device"},
                         {"load"},
                         {"median", true},
                         {"unit"},
                         {"95% interval", true},
                         {"sag", true}}},
              .footnote =
                  "Rates include the validation of every iteration. sag: the drop in rate from the "
                  "first seconds to the last quarter of the run."};
  std::size_t failed_count = 0;
  for (const results::DeviceResults& device : results::group_by_device(results)) {
    for (const results::MeasurementResult* row : device.rows) {
      if (!row->resident) {
        rates.items.emplace_back(std::format("{}: {} {}", results::format_location_label(*row),
                                             results::get_status_name(row->status), row->reason));
        ++failed_count;
        break;
      }
      const results::MedianInterval& metric = row->resident->metric;
      rates.table.rows.push_back(
          {results::format_location_label(*row), row->case_name + " " + row->precision,
           format_significant(metric.median), row->unit, format_range(metric.low, metric.high),
           row->sag ? format_percent(*row->sag) : ""});
    }
  }
  const std::string devices = format_count(results.burns.size(), "device");
  rates.heading = failed_count > 0   ? std::format("Burn FAILED on {} of {}", failed_count, devices)
                  : results.complete ? "Burn passed on " + devices
                                     : "Burn not finished on " + devices;
  for (const results::BurnRecord& burn : results.burns) {
    if (burn.stalled_seconds > 0) {
      rates.items.emplace_back(
          std::format("{} {} stalled for {} s; that time does not count as time under load.",
                      burn.host, burn.device, format_significant(burn.stalled_seconds)));
    }
  }
  std::ranges::copy(results::get_placement_warnings(results), std::back_inserter(rates.items));

  Block sensors{
      .heading = "Memory and sensors",
      .table = {{{"device"},
                 {"seconds", true},
                 {"memory", true},
                 {"sweeps", true},
                 {"iterations", true},
                 {"W", true},
                 {"Wh", true},
                 {"peak C", true},
                 {"MHz", true},
                 {"link", true},
                 {"ECC corrected", true},
                 {"throttled"}}},
      .footnote =
          "-: the sensor is not available. CPU power requires read access to /sys/class/powercap."};
  std::ranges::transform(results.burns, std::back_inserter(sensors.table.rows), make_sensor_cells);
  for (const HostInfo& host : results.hosts) {
    if (host.load_watts > 0) {
      sensors.items.emplace_back(std::format(
          "{} drew {:.0f} W before and {:.0f} W under load, according to the node's power meter.",
          host.name, host.idle_watts, host.load_watts));
    }
  }
  return {rates, sensors};
}

}  // namespace flopworth::reports
