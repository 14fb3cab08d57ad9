#include "harness/burn/plan.hpp"

#include <algorithm>
#include <format>

#include "backends/modules.hpp"
#include "benchmarks/registry.hpp"
#include "harness/measurement/burn_worker.hpp"
#include "harness/planning/sizes.hpp"

namespace flopworth::harness {
namespace {

// The host memory that a GPU's worker and its driver use.
constexpr std::uint64_t worker_bytes = 2 * gibibyte;
constexpr std::uint64_t min_memory_bytes = 16 * mebibyte;

std::uint64_t subtract_saturating(std::uint64_t bytes, std::uint64_t used_bytes) {
  return bytes - std::min(bytes, used_bytes);
}

std::uint64_t get_available_bytes(const HostInfo& host, const DeviceInfo& device,
                                  std::span<const DeviceInfo> loaded_devices) {
  if (!device.shares_host_memory) {
    return device.usable_memory_bytes;
  }
  const std::uint64_t sharing_device_count =
      std::ranges::count(loaded_devices, true, &DeviceInfo::shares_host_memory);
  return std::min(
      device.usable_memory_bytes,
      subtract_saturating(host.usable_memory_bytes,
                          (loaded_devices.size() - sharing_device_count) * worker_bytes) /
          sharing_device_count);
}

}  // namespace

std::vector<std::size_t> select_distinct_hardware(std::span<const DeviceInfo> devices,
                                                  std::vector<std::size_t> device_indices) {
  std::ranges::stable_partition(device_indices, [&](std::size_t i) {
    return !backends::get_backend_capabilities(devices[i].backend).is_vendor_neutral;
  });
  std::vector<std::size_t> selected;
  for (const std::size_t i : device_indices) {
    const DeviceInfo& device = devices[i];
    const bool is_anonymous = device.uuid.empty() && device.pci_address.empty();
    if (std::ranges::none_of(selected, [&](std::size_t other) {
          return is_same_hardware(device, devices[other]) ||
                 (is_anonymous && device.backend != devices[other].backend &&
                  device.name == devices[other].name);
        })) {
      selected.push_back(i);
    }
  }
  return selected;
}

std::vector<results::MeasurementResult> plan_burn(const Selection& selection, const HostInfo& host,
                                                  const DeviceInfo& device,
                                                  std::span<const DeviceInfo> loaded_devices,
                                                  double memory_fraction) {
  const results::MeasurementResult common{.host = device.host,
                                          .device = device.id,
                                          .benchmark = std::string(results::benchmark_name::burn),
                                          .variant = std::string(benchmarks::portable_variant)};
  auto bytes = static_cast<std::uint64_t>(
      memory_fraction * static_cast<double>(get_available_bytes(host, device, loaded_devices)));
  for (const std::string& name : selection.precisions) {
    if (benchmarks::make_problem("", name).reduced_precision) {
      throw BadInput(std::format("burn does not support --precision {}; use fp32 or fp64", name));
    }
  }
  const benchmarks::Benchmark& benchmark = benchmarks::get_burn_benchmark();
  std::vector<results::MeasurementResult> rows;
  for (const std::string& name : benchmark.precisions) {
    if (!passes_filter(selection.precisions, name) || (name == "fp64" && !device.has_fp64)) {
      continue;
    }
    const backends::Precision precision = benchmarks::parse_precision(name);
    const SizedProblem sized = size_problems(benchmark, {benchmark.cases.front(), precision}, false,
                                             selection, host, device)
                                   .front();
    if (!sized.memory_error.empty()) {
      throw BadInput("the matrices are too large for " + device.id + ": " + sized.memory_error);
    }
    results::MeasurementResult& row = rows.emplace_back(common);
    row.case_name = compute_case;
    row.precision = name;
    row.unit = unit::gigaflops;
    row.n = round_up(sized.problem.n, 2);
    // Five matrices: a, b, c, the reference copy of c, and the packed b.
    bytes =
        subtract_saturating(bytes, 5 * row.n * row.n * backends::get_precision_bytes(precision));
  }
  results::MeasurementResult& row = rows.emplace_back(common);
  row.case_name = memory_case;
  row.unit = unit::gigabytes;
  row.n = std::max(bytes, min_memory_bytes) / sizeof(std::uint64_t);
  row.in_cache =
      row.n * sizeof(std::uint64_t) < benchmarks::cache_overflow_factor * device.cache_bytes;
  return rows;
}

}  // namespace flopworth::harness
