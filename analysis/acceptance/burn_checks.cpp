// Checks the faults that the burns recorded, and that the burns covered every delivered device.

#include <algorithm>
#include <format>

#include "analysis/acceptance/checks.hpp"
#include "analysis/model/distinct_gpus.hpp"
#include "results/formatting.hpp"
#include "results/measurement_key.hpp"
#include "results/statistics.hpp"

namespace flopworth::analysis {
namespace {

// In a shorter burn, one scheduling delay can account for a large stall or rate loss.
constexpr double min_conclusive_burn_seconds = 60;

void check_burn_record(const results::BurnRecord& burn, const CheckContext& context) {
  const auto report = [&](const char* check, const std::string& detail, bool is_fatal) {
    context.add_violation({.check = check,
                           .host = burn.host,
                           .device = burn.device,
                           .detail = detail,
                           .is_fatal = is_fatal});
  };
  if (const std::uint64_t count = burn.uncorrected_errors.value_or(0); count > 0) {
    report("memory_errors",
           "ECC could not correct " + format_count(count, "error") + " during the burn", true);
  } else if (const std::uint64_t corrected = burn.corrected_errors.value_or(0); corrected > 0) {
    report("memory_errors",
           "ECC corrected " + format_count(corrected, "error") + " during the burn", false);
  }
  for (const auto& [reason, seconds] : burn.throttled_seconds) {
    if (reason != "power cap") {  // a healthy GPU reaches its power cap in a burn
      // A clock setting is the site's choice. The other reasons are faults of cooling or power.
      report("throttled",
             std::format("{} for {} s of the burn", reason, format_significant(seconds)),
             reason != "clock setting" && seconds > context.verdict.tolerance * burn.seconds);
    }
  }
  if (burn.stalled_seconds > 0) {
    report("stalled",
           std::format("no progress for {} s in a burn of {} s",
                       format_significant(burn.stalled_seconds), format_significant(burn.seconds)),
           burn.seconds >= min_conclusive_burn_seconds &&
               burn.stalled_seconds > context.verdict.tolerance * burn.seconds);
  }
}

// Many drivers report no throttle reasons, so the rate loss may be the only sign of a cooling
// fault. Leaving the boost clock also costs some rate, so only a loss that exceeds the reference's
// by twice the tolerance fails.
void check_sag(const results::Results& results, const CheckContext& context) {
  const auto get_key = [](const results::MeasurementResult& row) {
    return std::pair(get_backend_name(row.device), results::get_measurement_key(row));
  };
  std::map<std::pair<std::string, results::MeasurementKey>, std::vector<double>> reference_sags;
  for (const results::MeasurementResult& row : context.reference.rows) {
    if (row.sag) {
      reference_sags[get_key(row)].push_back(std::max(*row.sag, 0.0));
    }
  }
  std::map<std::pair<std::string_view, std::string_view>, double> burn_seconds;
  for (const results::BurnRecord& burn : results.burns) {
    burn_seconds[{burn.host, burn.device}] = burn.seconds;
  }
  const double tolerance = context.verdict.tolerance;
  for (const results::MeasurementResult& row : results.rows) {
    const double sag = results::is_measured(row) ? row.sag.value_or(0) : 0;
    if (sag <= tolerance) {
      continue;
    }
    const auto reference = reference_sags.find(get_key(row));
    const double expected_sag =
        reference != reference_sags.end() ? results::compute_median(reference->second) : 0;
    context.add_violation(
        {.check = "sag",
         .host = row.host,
         .device = row.device,
         .detail = std::format("{} lost {} of its initial rate under sustained load{}; check the "
                               "cooling and the power limit",
                               results::format_case_label(row), format_percent(sag),
                               reference != reference_sags.end()
                                   ? " (reference: " + format_percent(expected_sag) + ")"
                                   : ""),
         .is_fatal = sag > expected_sag + (2 * tolerance) &&
                     burn_seconds[{row.host, row.device}] >= min_conclusive_burn_seconds});
  }
}

// One physical device, which several APIs and files may list.
struct BurnCoverage {
  const DeviceInfo* device;
  std::optional<double> load_seconds;  // of all its burns; absent without any
};

std::vector<BurnCoverage> compute_burn_coverage(const CheckContext& context) {
  std::map<const DeviceInfo*, double> load_seconds;
  std::map<std::string_view, std::vector<results::DeviceResults>> devices_by_host;
  for (const results::NamedResults& file : context.delivered) {
    std::map<std::pair<std::string_view, std::string_view>, const DeviceInfo*> devices;
    for (const DeviceInfo& device : file.results->devices) {
      if (!is_sub_device(device)) {
        devices[{device.host, device.id}] = &device;
        devices_by_host[device.host].push_back({.device = &device});
      }
    }
    for (const results::BurnRecord& burn : file.results->burns) {
      load_seconds[devices[{burn.host, burn.device}]] += burn.seconds;
    }
  }
  std::vector<BurnCoverage> coverage;
  for (const auto& [host, devices] : devices_by_host) {
    std::vector<Processor> processors = find_distinct_gpus(devices);
    std::ranges::copy_if(devices, std::back_inserter(processors.emplace_back()),
                         [](auto& view) { return view.device->kind == DeviceKind::cpu; });
    for (const Processor& views : processors) {
      if (views.empty()) {
        continue;
      }
      BurnCoverage& entry = coverage.emplace_back(views.front().device);
      for (const results::DeviceResults& view : views) {
        if (const auto seconds = load_seconds.find(view.device); seconds != load_seconds.end()) {
          entry.load_seconds = entry.load_seconds.value_or(0) + seconds->second;
        }
      }
    }
  }
  return coverage;
}

void check_burn_coverage(const CheckContext& context) {
  const std::vector<BurnCoverage> coverage = compute_burn_coverage(context);
  std::vector<double> durations;
  bool has_cpu_burn = false;
  for (const auto& [device, seconds] : coverage) {
    if (seconds) {
      durations.push_back(*seconds);
      has_cpu_burn = has_cpu_burn || device->kind == DeviceKind::cpu;
    }
  }
  if (durations.empty()) {
    return;
  }
  const double typical_seconds = results::compute_median(durations);
  for (const auto& [device, seconds] : coverage) {
    if (!seconds || *seconds < typical_seconds / 2) {
      context.add_violation(
          {.check = "missing_burn",
           .host = device->host,
           .device = device->id,
           .detail = std::format(
               "burned for {} s, against a median of {} s; run `flopworth burn` on it",
               seconds ? format_significant(*seconds) : "0", format_significant(typical_seconds)),
           .is_fatal = device->kind != DeviceKind::cpu || has_cpu_burn});
    }
  }
}

}  // namespace

void check_burns(const CheckContext& context) {
  bool has_burn = false;
  for (const results::NamedResults& file : context.delivered) {
    for (const results::BurnRecord& burn : file.results->burns) {
      has_burn = true;
      check_burn_record(burn, context);
    }
    if (!file.results->burns.empty()) {
      check_sag(*file.results, context);
    }
  }
  if (has_burn) {
    check_burn_coverage(context);
  }
}

}  // namespace flopworth::analysis
