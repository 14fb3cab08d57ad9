#include "analysis/acceptance/matching.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>

#include "results/formatting.hpp"

namespace flopworth::analysis {
namespace {

constexpr double max_size_ratio = 64;

double compute_size_distance(const results::MeasurementResult& a,
                             const results::MeasurementResult& b) {
  const auto get_log_size = [](const results::MeasurementResult& row) {
    return std::log1p(static_cast<double>(row.n) * static_cast<double>(row.batch));
  };
  return a.n == b.n ? 0 : std::abs(get_log_size(a) - get_log_size(b)) + 1e-9;
}

}  // namespace

std::string format_measurement_label(const results::MeasurementResult& row) {
  if (row.message_bytes > 0) {
    return std::format("{} {}, {}", row.benchmark, row.case_name,
                       format_binary_size(row.message_bytes));
  }
  if (row.benchmark == results::benchmark_name::burn) {
    return results::format_case_label(row);
  }
  return std::format("{} {}{}{}", results::format_case_label(row), row.variant,
                     row.n > 0 ? std::format(" n={}", row.n) : "",
                     results::is_distributed(row) ? " on " + get_backend_name(row.device) : "");
}

std::vector<const results::MeasurementResult*> find_nearest_size(
    const results::MeasurementResult& target,
    std::span<const results::MeasurementResult* const> rows,
    std::span<const ProxyBenchmark> proxies) {
  const auto proxy = std::ranges::find(proxies, target.benchmark, &ProxyBenchmark::benchmark);
  const bool only_exact = target.in_cache || (proxy != proxies.end() && proxy->n_must_match);
  std::vector<const results::MeasurementResult*> nearest;
  double min_distance = only_exact ? 0 : std::log(max_size_ratio);
  for (const results::MeasurementResult* row : rows) {
    const double distance = compute_size_distance(target, *row);
    if ((row->in_cache && !target.in_cache) || distance > min_distance) {
      continue;
    }
    if (distance < min_distance) {
      nearest.clear();
    }
    min_distance = distance;
    nearest.push_back(row);
  }
  return nearest;
}

std::vector<double> get_median_speeds(std::span<const results::MeasurementResult* const> rows) {
  return {std::from_range, rows | std::views::transform([](const results::MeasurementResult* row) {
                             return results::get_median_speed(*row);
                           })};
}

const results::MedianInterval& get_comparable_metric(const results::MeasurementResult& row,
                                                     const results::MeasurementResult& other) {
  static const results::MedianInterval none;
  if (row.isolated && row.concurrent_devices > std::max(other.concurrent_devices, 1U)) {
    return row.isolated->metric;
  }
  return row.resident ? row.resident->metric : none;
}

}  // namespace flopworth::analysis
