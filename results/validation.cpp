#include "results/validation.hpp"

#include <algorithm>
#include <format>
#include <set>
#include <string_view>
#include <utility>

#include "common/errors.hpp"
#include "results/formatting.hpp"

namespace flopworth::results {
namespace {

// A report repeats a device's name for each of its rows.
constexpr std::size_t max_device_name_bytes = 1000;

void validate_median(double median, const std::string& location) {
  if (!is_plausible_value(median)) {
    throw BadInput(std::format(
        "{}.median: expected a value from 1e-18 to 1e18 in a result that is ok, found {:g}",
        location, median));
  }
}

void validate_timing(const Timing& timing, const std::string& location) {
  const MedianInterval& metric = timing.metric;
  validate_median(metric.median, location);
  if (!is_plausible_value(metric.low) || !is_plausible_value(metric.high) ||
      metric.low > metric.median || metric.median > metric.high) {
    throw BadInput(location + ".ci95: expected a positive interval that contains the median");
  }
  if (!std::ranges::all_of(timing.seconds, is_plausible_value)) {
    throw BadInput(location + ".seconds: expected positive times");
  }
}

void validate_metrics(const MeasurementResult& row, const std::string& location) {
  if (row.resident) {
    validate_timing(*row.resident, location);
  } else {
    validate_median(row.imported_value.value_or(0), location);
  }
  if (row.with_transfers) {
    validate_timing(*row.with_transfers, location + ".with_transfers");
  }
  if (row.isolated) {
    validate_timing(*row.isolated, location + ".alone");
  }
  if (row.time_breakdown &&
      (!is_plausible_value(row.time_breakdown->compute) || row.time_breakdown->transfer < 0 ||
       row.time_breakdown->communication < 0)) {
    throw BadInput(location + ".parts: compute must be positive, and the other times not negative");
  }
  if (row.unit.empty()) {
    throw BadInput(location + ".unit: a result that is ok needs a unit");
  }
  if (row.fraction_of_limit.value_or(0) < 0 || row.fraction_of_nominal.value_or(0) < 0) {
    throw BadInput(location + ": a fraction of a limit cannot be negative");
  }
}

}  // namespace

void validate_results(const Results& results) {
  std::set<std::string_view> hosts;
  for (const HostInfo& host : results.hosts) {
    if (!hosts.insert(host.name).second) {
      throw BadInput(
          std::format("hosts[{}]: '{}' is listed twice", hosts.size(), make_printable(host.name)));
    }
    if (host.idle_watts < 0 || host.load_watts < 0 || host.idle_watts + host.load_watts > 1e7) {
      throw BadInput(std::format(
          "hosts[{}]: idle_watts = {:g} and load_watts = {:g} are implausible for a node",
          hosts.size() - 1, host.idle_watts, host.load_watts));
    }
  }
  std::set<std::pair<std::string_view, std::string_view>> devices;
  for (const DeviceInfo& device : results.devices) {
    if (device.name.size() > max_device_name_bytes) {
      throw BadInput(std::format("devices[{}].name: longer than the limit of {} bytes",
                                 devices.size(), max_device_name_bytes));
    }
    if (!devices.emplace(device.host, device.id).second) {
      throw BadInput(std::format("devices[{}]: '{}' of host '{}' is listed twice", devices.size(),
                                 make_printable(device.id), make_printable(device.host)));
    }
  }
  for (std::size_t i = 0; i < results.rows.size(); ++i) {
    const MeasurementResult& row = results.rows[i];
    const std::string location = std::format("results[{}]", i);
    if (!devices.contains({row.host, row.device})) {
      throw BadInput(std::format("{}: device '{}' of host '{}' is not among the file's devices",
                                 location, make_printable(row.device), make_printable(row.host)));
    }
    if (row.status == Status::ok) {
      validate_metrics(row, location);
    }
  }
}

}  // namespace flopworth::results
