#include "analysis/model/processor.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <iterator>
#include <map>
#include <set>
#include <span>
#include <tuple>
#include <utility>

#include "results/derived_metrics.hpp"
#include "results/formatting.hpp"

namespace flopworth::analysis {
namespace {

// A rate that was measured on data this many times larger or smaller gets a note.
constexpr double max_size_ratio = 64;
// Limits on the notes that are copied from the selected row into the verdict.
constexpr std::size_t max_copied_note_count = 4;
constexpr std::size_t max_note_bytes = 200;

Estimate get_rate_estimate(const results::Timing& timing) {
  return {timing.metric.median, timing.metric.low, timing.metric.high};
}

bool matches_problem(const results::MeasurementResult& row, const KernelProblem& problem) {
  return row.benchmark == problem.benchmark &&
         (problem.case_name.empty() || row.case_name == problem.case_name) &&
         (problem.precision.empty() || row.precision == problem.precision) &&
         (!problem.requires_exact_n || row.n == problem.n);
}

bool has_usable_rate(const results::MeasurementResult& row, const KernelProblem& problem) {
  return row.status == results::Status::ok && row.resident && !row.in_cache &&
         get_work_in_unit(row.unit, problem.work) > 0 && !results::contradicts_samples(row);
}

unsigned get_concurrent_device_count(const results::MeasurementResult& row) {
  return std::clamp(row.concurrent_devices, 1U, 1024U);
}

// A lower rank is a better match. If the problem allows any precision, FP64 is preferred.
std::tuple<bool, int, double> compute_match_rank(const results::MeasurementResult& row,
                                                 const KernelProblem& problem) {
  const double size = std::log1p(static_cast<double>(row.n));
  return {row.precision != "fp64", -static_cast<int>(get_concurrent_device_count(row)),
          problem.n == 0 ? -size : std::abs(size - std::log1p(static_cast<double>(problem.n)))};
}

// One row per variant, chosen without regard to its rate, so that repeating a run gains nothing.
std::map<std::string, const results::MeasurementResult*> find_nearest_rows(
    const results::DeviceResults& device, const KernelProblem& problem) {
  std::map<std::string, const results::MeasurementResult*> nearest;
  for (const results::MeasurementResult* row : device.rows) {
    if (matches_problem(*row, problem) && has_usable_rate(*row, problem)) {
      const results::MeasurementResult*& best = nearest[row->variant];
      if (best == nullptr ||
          compute_match_rank(*row, problem) < compute_match_rank(*best, problem)) {
        best = row;
      }
    }
  }
  return nearest;
}

KernelProblem make_transfer_problem(const std::string& case_name) {
  return {.benchmark = std::string(results::benchmark_name::transfer), .case_name = case_name};
}

// For a benchmark that is not timed with transfers: its bytes over the link's slower direction.
std::optional<Estimate> compute_transfer_seconds(const results::DeviceResults& device,
                                                 const Work& work) {
  std::optional<Estimate> slowest;
  for (const char* direction : {"to-device-pinned", "from-device-pinned"}) {
    for (const auto& [variant, row] : find_nearest_rows(device, make_transfer_problem(direction))) {
      const Estimate seconds =
          make_exact_estimate(get_work_in_unit(row->unit, work), Basis::projected) /
          get_rate_estimate(row->resident.value_or(results::Timing{}));
      if (!slowest || seconds.value > slowest->value) {
        slowest = seconds;
      }
    }
  }
  return slowest;
}

// Absent if `reuse` is given and no transfer time was measured.
std::optional<Estimate> compute_seconds_per_run(const results::DeviceResults& device,
                                                const results::MeasurementResult& row,
                                                const KernelProblem& problem,
                                                std::optional<double> reuse) {
  const Estimate resident = get_rate_estimate(row.resident.value_or(results::Timing{}));
  const double amount = get_work_in_unit(row.unit, problem.work);
  if (!reuse) {
    return amount / resident;
  }
  if (!row.with_transfers || row.work.bytes == 0 || get_work_in_unit(row.unit, row.work) == 0) {
    const std::optional<Estimate> link = compute_transfer_seconds(device, problem.work);
    return link ? std::optional((amount / resident) + (1 / *reuse * *link)) : std::nullopt;
  }
  // The kernel's time scales with its work, the transfers' with their bytes.
  const double transferred_amount = get_work_in_unit(row.unit, row.work) /
                                    static_cast<double>(row.work.bytes) *
                                    static_cast<double>(problem.work.bytes);
  const auto compute_seconds = [&](double resident_rate, double round_trip_rate) {
    const double transfer = transferred_amount * ((1 / round_trip_rate) - (1 / resident_rate));
    return (amount / resident_rate) + (std::max(transfer, 0.0) / *reuse);
  };
  // The resident time enters twice, with opposite signs, so the range comes from the corners.
  const Estimate round_trip = get_rate_estimate(*row.with_transfers);
  const double median = compute_seconds(resident.value, round_trip.value);
  const auto [low, high] = std::minmax({median, compute_seconds(resident.low, round_trip.low),
                                        compute_seconds(resident.low, round_trip.high),
                                        compute_seconds(resident.high, round_trip.low),
                                        compute_seconds(resident.high, round_trip.high)});
  return Estimate{median, low, high};
}

// If only some cores were measured, the host's time lies between no speedup and a linear one.
void adjust_for_core_coverage(const results::DeviceResults& device, KernelTime& time,
                              KernelTimeLookup& lookup) {
  if (const std::string part = results::describe_partial_coverage(device); !part.empty()) {
    time.seconds.low *= results::get_usable_core_count(*device.host) / device.host->cores;
    time.seconds.basis = Basis::projected;
    lookup.caveats.push_back(std::format(
        "its CPU results cover only {}. They are used unscaled and marked as projected, with a "
        "range that extends to linear scaling over all cores. Rerun on the whole host",
        part));
  }
}

void add_size_caveat(const results::MeasurementResult& row, const KernelProblem& problem,
                     KernelTimeLookup& lookup) {
  const double ratio =
      static_cast<double>(row.work.bytes) / static_cast<double>(problem.work.bytes);
  if (problem.n > 0 && !problem.requires_exact_n && row.work.bytes > 0 &&
      std::max(ratio, 1 / ratio) > max_size_ratio) {
    lookup.caveats.push_back(
        std::format("{} on {} was measured at n = {}, far from the workload's n = {}",
                    results::format_case_label(row), row.device, row.n, problem.n));
  }
}

// The reasons why rows yielded no time. Each is empty if it does not apply.
struct LookupFailures {
  std::string failed_run;  // a failure that no rerun of the measurement has replaced
  std::string unusable_result;
  std::string unsupported_reason;
};

LookupFailures collect_lookup_failures(const Processor& processor, const KernelProblem& problem) {
  LookupFailures failures;
  std::vector<const results::MeasurementResult*> rows;
  for (const results::DeviceResults& device : processor) {
    if (problem.precision == "fp64" && !device.device->has_fp64) {
      failures.unsupported_reason = "it does not support FP64";
    }
    std::ranges::copy_if(
        device.rows, std::back_inserter(rows),
        [&](const results::MeasurementResult* row) { return matches_problem(*row, problem); });
  }
  std::set<std::tuple<std::string_view, std::string_view, std::uint64_t>> succeeded;
  for (const results::MeasurementResult* row : rows) {
    if (row->status == results::Status::ok) {
      succeeded.emplace(row->device, row->variant, row->n);
      failures.unusable_result = row->in_cache
                                     ? "it was measured only at sizes that fit in the cache"
                                     : "its result has no usable rate";
      if (results::contradicts_samples(*row)) {
        failures.unusable_result = "its stored median contradicts its samples";
      }
      if (results::is_imported(*row)) {
        failures.unusable_result =
            "there are only imported figures, which flopworth has not validated";
      }
    }
  }
  for (const results::MeasurementResult* row : rows) {
    if (results::is_failure(row->status) &&
        !succeeded.contains({row->device, row->variant, row->n})) {
      failures.failed_run = std::format("{} {} has the status {}", row->device, row->variant,
                                        results::get_status_name(row->status));
    } else if (row->status == results::Status::unsupported && row->variant == "portable") {
      failures.unsupported_reason = row->reason.empty() ? "it is unsupported" : row->reason;
    }
  }
  return failures;
}

// A failure matters even if another variant succeeded, since the failed one may be faster.
void apply_lookup_failures(const LookupFailures& failures, const KernelProblem& problem,
                           KernelTimeLookup& lookup) {
  const auto& [failed_run, unusable_result, unsupported_reason] = failures;
  if (lookup.time && !failed_run.empty()) {
    lookup.is_understated = true;
    lookup.caveats.push_back(std::format("the rate of {} may be understated, because {}",
                                         format_problem_label(problem), failed_run));
  }
  if (!lookup.time && lookup.failure_reason.empty()) {
    lookup.is_unsupported =
        failed_run.empty() && unusable_result.empty() && !unsupported_reason.empty();
    const std::array causes{failed_run, unusable_result, unsupported_reason,
                            std::string("it was not measured")};
    lookup.failure_reason =
        *std::ranges::find_if(causes, [](const auto& cause) { return !cause.empty(); });
  }
}

}  // namespace

KernelTimeLookup find_best_time(const Processor& processor, const KernelProblem& problem,
                                std::optional<double> reuse) {
  KernelTimeLookup lookup{.missing_measurement = problem};
  const results::DeviceResults* best_device = nullptr;
  const results::MeasurementResult* best_row = nullptr;
  for (const results::DeviceResults& device : processor) {
    for (const auto& [variant, row] : find_nearest_rows(device, problem)) {
      if (results::is_contended(*row)) {
        lookup.is_understated = true;
        lookup.caveats.push_back(
            std::format("{} {} on {}: {}, so the rate may be understated. Rerun on an idle host",
                        results::format_case_label(*row), variant, row->device,
                        results::contention_note_prefix));
      }
      const std::optional<Estimate> seconds = compute_seconds_per_run(device, *row, problem, reuse);
      if (!seconds) {
        lookup.failure_reason = "the host-device transfer rate was not measured";
        lookup.missing_measurement = make_transfer_problem("");
      } else if (!lookup.time ||
                 std::pair(lookup.time->concurrent_device_count, seconds->value) <
                     std::pair(get_concurrent_device_count(*row), lookup.time->seconds.value)) {
        lookup.time = {*seconds, row->unit, row->device + " " + variant,
                       get_concurrent_device_count(*row)};
        best_device = &device;
        best_row = row;
      }
    }
  }
  if (lookup.time) {
    adjust_for_core_coverage(*best_device, *lookup.time, lookup);
    add_size_caveat(*best_row, problem, lookup);
    const std::span<const std::string> notes = best_row->notes;
    for (const std::string& note : notes.first(std::min(notes.size(), max_copied_note_count))) {
      if (note != results::low_fraction_note &&
          !note.starts_with(results::contention_note_prefix)) {
        lookup.caveats.push_back(std::format("{} on {}: {}", results::format_case_label(*best_row),
                                             best_row->device, note.substr(0, max_note_bytes)));
      }
    }
  }
  apply_lookup_failures(collect_lookup_failures(processor, problem), problem, lookup);
  return lookup;
}

}  // namespace flopworth::analysis
