#include "results/derived_metrics.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <map>
#include <utility>

#include "results/formatting.hpp"
#include "results/offloading.hpp"
#include "results/statistics.hpp"

namespace flopworth::results {
namespace {

// Boost clocks exceed the nominal peak by up to a fifth; work that a compiler removed, by far more.
constexpr double notable_fraction_of_nominal = 1.05;
constexpr double impossible_fraction_of_nominal = 1.5;

constexpr double notable_fraction_of_limit = 0.5;

// The minimum ratio of sizes that separates latency from bandwidth.
constexpr std::uint64_t min_sweep_ratio = 1024;

// One row that is ok, with its median time.
struct TimedRow {
  MeasurementResult* row;
  double seconds;

  double get_gigaflops() const { return static_cast<double>(row->work.flops) / 1e9 / seconds; }
  double get_gigabytes_per_second() const {
    return static_cast<double>(row->work.bytes) / 1e9 / seconds;
  }
  bool is_peak() const { return row->benchmark == benchmark_name::peak_flops; }
  bool is_bandwidth() const {
    return row->benchmark == benchmark_name::memory_bandwidth && !row->in_cache;
  }
};

// The measured limits of one device; zero where there is none.
struct Roofline {
  std::map<std::string, double> gigaflops;  // by precision
  double gigabytes_per_second = 0;

  double get_peak_gigaflops(const std::string& precision) const {
    const auto found = gigaflops.find(precision);
    return found == gigaflops.end() ? 0 : found->second;
  }
};

void invalidate_row(MeasurementResult& row, Status status, std::string reason) {
  row.status = status;
  row.reason = std::move(reason);
  row.resident.reset();
  row.with_transfers.reset();
  row.fraction_of_nominal.reset();
  row.isolated.reset();
  row.time_breakdown.reset();
  row.energy.reset();
  row.remaining_rounds = 0;
}

bool is_positive(double value) { return std::isfinite(value) && value > 0; }

// Converts the `seconds` of one iteration to the row's unit.
double convert_to_unit(double seconds, const MeasurementResult& row) {
  if (!is_time(row)) {
    return get_work_in_unit(row.unit, row.work) / seconds;
  }
  return seconds *
         (row.unit == unit::microseconds ? 1e6 : 1e9 / static_cast<double>(row.work.items));
}

// Returns false if the samples are too few or not all positive.
bool set_metric(Timing& timing, const MeasurementResult& row) {
  if (timing.seconds.size() < min_sample_count ||
      !std::ranges::all_of(timing.seconds, is_positive)) {
    return false;
  }
  const MedianInterval time = compute_median_interval(timing.seconds);
  const auto [low, high] =
      std::minmax({convert_to_unit(time.low, row), convert_to_unit(time.high, row)});
  timing.metric = {convert_to_unit(time.median, row), low, high};
  return is_positive(timing.metric.low) && is_positive(timing.metric.high);
}

void compare_with_nominal(const TimedRow& measured, const DeviceInfo& device) {
  MeasurementResult& row = *measured.row;
  double nominal = measured.is_bandwidth() ? device.nominal_memory_gigabytes : 0;
  if (measured.is_peak() && row.precision == "fp32") {
    nominal = device.nominal_fp32_gigaflops;
  } else if (measured.is_peak() && row.precision == "fp64") {
    nominal = device.nominal_fp64_gigaflops;
  }
  if (!is_positive(nominal)) {
    return;
  }
  const double rate =
      measured.is_peak() ? measured.get_gigaflops() : measured.get_gigabytes_per_second();
  const double fraction = rate / nominal;
  const std::string note_suffix =
      std::format("times the device's nominal {} {}", format_significant(nominal), row.unit);
  const std::string note = std::format("{:.2f} {}", fraction, note_suffix);
  std::erase_if(row.notes,
                [&](const std::string& earlier) { return earlier.ends_with(note_suffix); });
  row.fraction_of_nominal = fraction;
  if (fraction > impossible_fraction_of_nominal) {
    invalidate_row(row, Status::wrong_result, "implausible rate: " + note);
  } else if (fraction > notable_fraction_of_nominal) {
    row.notes.push_back(note);
  }
}

// Sets the row's metrics. Returns nothing if the row is not ok, or is invalidated here.
std::optional<TimedRow> derive_row_metrics(MeasurementResult& row, const DeviceInfo& device) {
  row.fraction_of_limit.reset();
  row.fraction_of_nominal.reset();
  if (row.status != Status::ok) {
    invalidate_row(row, row.status, row.reason);
    return std::nullopt;
  }
  if (!row.resident || !set_metric(*row.resident, row) ||
      (row.with_transfers && !set_metric(*row.with_transfers, row)) ||
      (row.isolated && !set_metric(*row.isolated, row))) {
    invalidate_row(
        row, Status::error,
        std::format(
            "cannot derive a metric: it needs a known unit, a work count and {} positive samples",
            min_sample_count));
    return std::nullopt;
  }
  const TimedRow measured{&row, compute_median_interval(row.resident->seconds).median};
  if (row.isolated) {
    row.slowdown = measured.seconds / compute_median(row.isolated->seconds);
  }
  compare_with_nominal(measured, device);
  return row.status == Status::ok ? std::optional(measured) : std::nullopt;
}

Roofline compute_roofline(const std::vector<TimedRow>& rows) {
  Roofline roofline;
  for (const TimedRow& measured : rows) {
    if (measured.is_peak()) {
      double& peak = roofline.gigaflops[measured.row->precision];
      peak = std::max(peak, measured.get_gigaflops());
    } else if (measured.is_bandwidth()) {
      roofline.gigabytes_per_second =
          std::max(roofline.gigabytes_per_second, measured.get_gigabytes_per_second());
    }
  }
  return roofline;
}

std::optional<double> compute_fraction_of_limit(const TimedRow& measured,
                                                const Roofline& roofline) {
  const MeasurementResult& row = *measured.row;
  const double peak = roofline.get_peak_gigaflops(row.precision);
  const bool needs_peak = !measured.is_bandwidth() && row.work.flops > 0;
  const bool needs_bandwidth = !measured.is_peak();
  if (row.in_cache || row.work.items > 0 || is_distributed(row) ||
      row.benchmark == benchmark_name::transfer || is_time(row) || (needs_peak && peak <= 0) ||
      (needs_bandwidth && roofline.gigabytes_per_second <= 0)) {
    return std::nullopt;
  }
  return std::max(
      needs_peak ? measured.get_gigaflops() / peak : 0,
      needs_bandwidth ? measured.get_gigabytes_per_second() / roofline.gigabytes_per_second : 0);
}

std::vector<TimedRow> derive_device_metrics(const std::vector<MeasurementResult*>& rows,
                                            const DeviceInfo& device) {
  std::vector<TimedRow> valid_rows;
  for (MeasurementResult* row : rows) {
    if (const std::optional<TimedRow> measured = derive_row_metrics(*row, device)) {
      valid_rows.push_back(*measured);
    }
  }
  const Roofline roofline = compute_roofline(valid_rows);
  for (const TimedRow& measured : valid_rows) {
    MeasurementResult& row = *measured.row;
    row.fraction_of_limit = compute_fraction_of_limit(measured, roofline);
    std::erase(row.notes, low_fraction_note);
    if (row.fraction_of_limit && *row.fraction_of_limit < notable_fraction_of_limit) {
      row.notes.emplace_back(low_fraction_note);
    }
  }
  return valid_rows;
}

std::optional<double> compute_fp64_ratio(const Roofline& roofline) {
  return roofline.get_peak_gigaflops("fp32") > 0 && roofline.get_peak_gigaflops("fp64") > 0
             ? std::optional(roofline.get_peak_gigaflops("fp64") /
                             roofline.get_peak_gigaflops("fp32"))
             : std::nullopt;
}

std::vector<TransferFit> fit_transfers(const std::vector<TimedRow>& rows) {
  std::map<std::string, std::map<std::uint64_t, double>> sweeps;  // seconds by case and bytes
  for (const auto& [row, seconds] : rows) {
    if (row->benchmark == benchmark_name::transfer && row->work.bytes > 0) {
      sweeps[row->case_name][row->work.bytes] = seconds;
    }
  }
  std::vector<TransferFit> fits;
  for (const auto& [case_name, sweep] : sweeps) {
    const auto [min_bytes, min_seconds] = *sweep.begin();
    const auto [max_bytes, max_seconds] = *sweep.rbegin();
    if (max_bytes / min_bytes < min_sweep_ratio) {
      continue;
    }
    const double seconds_per_byte =
        (max_seconds - min_seconds) / static_cast<double>(max_bytes - min_bytes);
    const double latency = min_seconds - (static_cast<double>(min_bytes) * seconds_per_byte);
    if (seconds_per_byte > 0 && latency > 0) {
      fits.push_back({case_name, latency * 1e6, 1e-9 / seconds_per_byte});
    }
  }
  return fits;
}

// Relies on single-rank rows preceding the others.
void set_efficiencies(std::vector<MeasurementResult>& rows) {
  std::map<std::string, double> single_rates;
  for (MeasurementResult& row : rows) {
    if (row.time_breakdown && row.resident && row.rank_count > 0) {
      const std::string key = format_case_label(row) + row.variant + get_backend_name(row.device);
      if (row.rank_count == 1) {
        single_rates[key] = row.resident->metric.median;
      }
      if (const auto single = single_rates.find(key); single != single_rates.end()) {
        row.efficiency = row.resident->metric.median / row.rank_count / single->second;
      }
    }
  }
}

}  // namespace

bool contradicts_samples(const MeasurementResult& row) {
  constexpr double rounding_tolerance = 0.01;
  const auto is_contradicted = [&](const std::optional<Timing>& timing) {
    if (!timing) {
      return false;
    }
    const double expected =
        timing->seconds.empty() ? 0 : convert_to_unit(compute_median(timing->seconds), row);
    return !(std::abs((expected / timing->metric.median) - 1) <= rounding_tolerance);
  };
  return is_measured(row) && (is_contradicted(row.resident) ||
                              is_contradicted(row.with_transfers) || is_contradicted(row.isolated));
}

Results derive_metrics(Results results) {
  std::map<std::pair<std::string, std::string>, std::vector<MeasurementResult*>> rows;
  for (MeasurementResult& row : results.rows) {
    rows[{row.host, row.device}].push_back(&row);
  }
  std::vector<std::vector<TimedRow>> valid_rows;
  std::map<std::string, DeviceRows> cpus;  // by host
  for (const DeviceInfo& device : results.devices) {
    valid_rows.push_back(derive_device_metrics(rows[{device.host, device.id}], device));
    if (device.backend == "cpu") {
      cpus[device.host] = rows[{device.host, device.id}];
    }
  }
  results.summaries.clear();
  for (std::size_t i = 0; i < valid_rows.size(); ++i) {
    const DeviceInfo& device = results.devices[i];
    const DeviceRows device_rows = rows[{device.host, device.id}];
    const DeviceRows cpu = device.backend == "cpu" ? DeviceRows() : cpus[device.host];
    DeviceSummary summary{device.host,
                          device.id,
                          compute_fp64_ratio(compute_roofline(valid_rows[i])),
                          fit_transfers(valid_rows[i]),
                          compute_ridges(device_rows, cpu),
                          find_crossovers(device_rows, cpu)};
    if (summary.fp64_to_fp32 || !summary.transfers.empty() || !summary.ridges.empty() ||
        !summary.crossovers.empty()) {
      results.summaries.push_back(std::move(summary));
    }
  }
  set_efficiencies(results.rows);
  return results;
}

}  // namespace flopworth::results
