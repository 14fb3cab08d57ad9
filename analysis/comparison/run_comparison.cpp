#include "analysis/comparison/run_comparison.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <map>
#include <ranges>

#include "analysis/acceptance/hardware_checks.hpp"
#include "analysis/acceptance/matching.hpp"
#include "common/errors.hpp"
#include "results/derived_metrics.hpp"
#include "results/formatting.hpp"

namespace flopworth::analysis {
namespace {

// Two single-host files match whatever the host's name, since a cloud host is renamed at every
// start.
bool is_single_host(const results::Results& before, const results::Results& after) {
  return before.hosts.size() == 1 && after.hosts.size() == 1;
}

std::string get_location_key(const results::MeasurementResult& row, bool single_host) {
  if (results::is_link(row)) {
    return std::min(row.host, row.peer) + "|" + std::max(row.host, row.peer);
  }
  if (results::is_distributed(row)) {
    return "";
  }
  return single_host ? row.device : row.host + "|" + row.device;
}

std::vector<RowComparison> match_rows(const results::Results& before, const results::Results& after,
                                      std::span<const ProxyBenchmark> proxies) {
  const auto get_key = [single_host =
                            is_single_host(before, after)](const results::MeasurementResult& row) {
    return std::pair(get_location_key(row, single_host), results::get_measurement_key(row));
  };
  std::map<std::pair<std::string, results::MeasurementKey>,
           std::vector<const results::MeasurementResult*>>
      unmatched;
  for (const results::MeasurementResult& row : after.rows) {
    unmatched[get_key(row)].push_back(&row);
  }
  std::vector changes(std::from_range, before.rows | std::views::transform(
                                                         [](const results::MeasurementResult& row) {
                                                           return RowComparison{&row};
                                                         }));
  // Equal sizes first, so that a nearest-size match cannot take another row's exact match.
  for (const bool exact : {true, false}) {
    for (RowComparison& change : changes) {
      std::vector<const results::MeasurementResult*>& rows = unmatched[get_key(*change.before)];
      const auto found = change.after == nullptr ? find_nearest_size(*change.before, rows, proxies)
                                                 : std::vector<const results::MeasurementResult*>();
      if (!found.empty() && (!exact || found.front()->n == change.before->n)) {
        change.after = found.front();
        std::erase(rows, change.after);
      }
    }
  }
  for (const auto& [key, rows] : unmatched) {
    std::ranges::transform(
        rows, std::back_inserter(changes),
        [](const results::MeasurementResult* row) { return RowComparison{nullptr, row}; });
  }
  // A job of more than 256 hosts measures only a sample of the links.
  std::erase_if(changes, [&](const RowComparison& change) {
    const bool had_value = change.before != nullptr && results::is_measured(*change.before);
    const bool has_value = change.after != nullptr && (results::is_measured(*change.after) ||
                                                       results::is_failure(change.after->status));
    return (!had_value && !has_value) ||
           (!has_value && results::is_link(change.get_row()) && after.hosts.size() > 256);
  });
  return changes;
}

bool is_faulty(const results::MeasurementResult* row) {
  return row != nullptr && (results::is_failure(row->status) || results::contradicts_samples(*row));
}

ComparisonOutcome classify_change(const RowComparison& change) {
  if (is_faulty(change.after) ||
      (change.before != nullptr && results::contradicts_samples(*change.before))) {
    return ComparisonOutcome::failed;
  }
  if (!change.ratio || !change.limits) {
    return change.before != nullptr && results::is_measured(*change.before)
               ? ComparisonOutcome::missing
               : ComparisonOutcome::added;
  }
  const bool is_loss = *change.ratio < 1;
  const double magnitude = 1 - std::min(*change.ratio, 1 / *change.ratio);
  const results::MedianInterval& before_metric =
      get_comparable_metric(*change.before, *change.after);
  const results::MedianInterval& after_metric =
      get_comparable_metric(*change.after, *change.before);
  const bool are_intervals_separate =
      (after_metric.median < before_metric.low && before_metric.median > after_metric.high) ||
      (after_metric.median > before_metric.high && before_metric.median < after_metric.low);
  if (magnitude > change.limits->regression && are_intervals_separate &&
      !results::is_contended(is_loss ? *change.after : *change.before)) {
    return is_loss ? ComparisonOutcome::regressed : ComparisonOutcome::improved;
  }
  // An earlier value that was too low, through contention or noise, could hide a loss.
  return magnitude > change.limits->pass || results::is_contended(*change.before)
             ? ComparisonOutcome::inconclusive
             : ComparisonOutcome::unchanged;
}

bool has_lost_memory(const results::Results& before, const results::Results& after) {
  const auto get_key = [single_host = is_single_host(before, after)](const std::string& host) {
    return single_host ? "" : host;
  };
  std::map<std::string, const HostInfo*> hosts;
  std::map<std::pair<std::string, std::string>, const DeviceInfo*> devices;
  for (const HostInfo& host : before.hosts) {
    hosts[get_key(host.name)] = &host;
  }
  for (const DeviceInfo& device : before.devices) {
    devices[{get_key(device.host), device.id}] = &device;
  }
  return std::ranges::any_of(after.hosts,
                             [&](const HostInfo& host) {
                               const HostInfo* earlier = hosts[get_key(host.name)];
                               return earlier != nullptr && lacks_host_memory(host, *earlier);
                             }) ||
         std::ranges::any_of(after.devices, [&](const DeviceInfo& device) {
           const DeviceInfo* earlier = devices[{get_key(device.host), device.id}];
           return earlier != nullptr && lacks_device_memory(device, *earlier);
         });
}

std::string format_memory(std::uint64_t bytes) {
  return bytes > 0 ? format_binary_size(bytes) : "";
}

using Properties = std::map<std::pair<std::string, std::string>, std::string>;  // by name and host

Properties collect_properties(const results::Results& results, bool single_host) {
  Properties properties{{{"flopworth", ""}, results.version}, {{"MPI", ""}, results.mpi_library}};
  for (const auto& [name, value] : results.environment) {
    properties[{name, ""}] = value;
  }
  for (const HostInfo& host : results.hosts) {
    for (const auto& [name, value] : {std::pair{"kernel", host.kernel},
                                      {"system", host.operating_system},
                                      {"memory", format_memory(host.memory_bytes)},
                                      {"governor", host.governor},
                                      {"huge pages", host.huge_pages},
                                      {"cores in use", std::to_string(host.usable_cores)}}) {
      properties[{name, single_host ? "" : host.name}] = value;
    }
  }
  for (const DeviceInfo& device : results.devices) {
    const std::string host = single_host ? "" : device.host;
    properties[{device.id, host}] = device.name;
    if (device.kind != DeviceKind::cpu) {
      properties[{device.id + " memory", host}] = format_memory(device.memory_bytes);
    }
    properties[{device.id + " driver", host}] = device.driver;
    properties[{device.id + " PCIe lanes", host}] =
        device.link_width > 0 ? std::to_string(device.link_width) : "";
    for (const LibraryInfo& library : device.libraries) {
      properties[{library.variant, host}] = library.version;
    }
  }
  return properties;
}

}  // namespace

ComparisonVerdict RunComparison::get_verdict() const {
  if (!is_later_complete || has_lost_memory ||
      std::ranges::any_of(rows, [](const RowComparison& row) {
        return row.outcome <= ComparisonOutcome::missing;
      })) {
    return ComparisonVerdict::fail;
  }
  return !is_earlier_complete || std::ranges::contains(rows, ComparisonOutcome::inconclusive,
                                                       &RowComparison::outcome)
             ? ComparisonVerdict::inconclusive
             : ComparisonVerdict::pass;
}

void merge_repeated_run(results::Results& results, const results::Results& repeat,
                        std::span<const ProxyBenchmark> proxies) {
  results.complete = results.complete && repeat.complete;
  for (const RowComparison& pair : match_rows(results, repeat, proxies)) {
    const bool takes_repeat =
        pair.before != nullptr && pair.after != nullptr && !is_faulty(pair.before) &&
        (is_faulty(pair.after) ||
         results::get_median_speed(*pair.after) > results::get_median_speed(*pair.before));
    if (takes_repeat) {
      results::MeasurementResult& row = results.rows[pair.before - results.rows.data()];
      const std::string host = row.host;
      row = *pair.after;
      row.host = is_single_host(results, repeat) ? host : row.host;
    }
  }
}

RunComparison compare_runs(const results::Results& before, const results::Results& after,
                           double threshold, std::span<const ProxyBenchmark> proxies) {
  RunComparison changes{match_rows(before, after, proxies),
                        find_configuration_differences(before, after), before.complete,
                        after.complete, has_lost_memory(before, after)};
  if (std::ranges::none_of(before.rows, results::is_measured)) {
    throw BadInput("the earlier file has no measured result; give a file from `flopworth run`");
  }
  for (RowComparison& change : changes.rows) {
    if (change.before != nullptr && change.after != nullptr &&
        results::is_measured(*change.before) && results::is_measured(*change.after) &&
        change.before->unit == change.after->unit) {
      change.ratio =
          results::to_speed(*change.after,
                            get_comparable_metric(*change.after, *change.before).median) /
          results::to_speed(*change.before,
                            get_comparable_metric(*change.before, *change.after).median);
      change.limits = {threshold, threshold};
    }
  }
  if (threshold == 0) {
    estimate_noise(changes.rows, after);
  }
  for (RowComparison& change : changes.rows) {
    change.outcome = classify_change(change);
  }
  return changes;
}

std::vector<std::string> find_configuration_differences(const results::Results& before,
                                                        const results::Results& after) {
  Properties before_properties = collect_properties(before, is_single_host(before, after));
  Properties after_properties = collect_properties(after, is_single_host(before, after));
  std::ranges::for_each(before_properties, [&](const auto& property) {
    after_properties.try_emplace(property.first);
  });
  std::map<std::string, std::vector<std::string>> hosts;
  for (const auto& [property, value] : after_properties) {
    if (before_properties[property] != value) {
      hosts[std::format("{}: '{}', now '{}'", property.first, before_properties[property], value)]
          .push_back(property.second);
    }
  }
  std::vector<std::string> differences;
  differences.reserve(hosts.size());
  for (const auto& [text, names] : hosts) {
    differences.push_back(names.front().empty() ? text
                                                : text + ", on " + format_truncated_list(names));
  }
  return differences;
}

}  // namespace flopworth::analysis
