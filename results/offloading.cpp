#include "results/offloading.hpp"

#include <algorithm>
#include <format>
#include <optional>
#include <ranges>

namespace flopworth::results {
namespace {

// The two ends of the sweep, in flops per byte, which lie on either side of any device's ridge.
constexpr double low_intensity = 0.25;
constexpr double high_intensity = 256;

// In nanoseconds.
struct UnitCosts {
  double per_flop = 0, per_byte = 0, transfer_per_byte = 0;
};

std::optional<UnitCosts> compute_unit_costs(DeviceRows rows, const std::string& precision) {
  UnitCosts costs;
  for (const MeasurementResult* row : rows) {
    if (row->benchmark != benchmark_name::roofline || row->precision != precision ||
        !row->resident || !row->with_transfers || row->in_cache || row->work.bytes == 0) {
      continue;
    }
    const double intensity =
        static_cast<double>(row->work.flops) / static_cast<double>(row->work.bytes);
    if (intensity <= low_intensity) {
      costs.per_byte = intensity / row->resident->metric.median;
      costs.transfer_per_byte =
          std::max(0.0, intensity / row->with_transfers->metric.median - costs.per_byte);
    } else if (intensity >= high_intensity) {
      costs.per_flop = 1 / row->resident->metric.median;
    }
  }
  return costs.per_flop > 0 && costs.per_byte > 0 ? std::optional(costs) : std::nullopt;
}

// At intensity i a byte takes max(per_byte, i * per_flop), plus transfer_per_byte on the device.
std::optional<double> compute_offload_intensity(const UnitCosts& device, const UnitCosts& cpu) {
  if (device.per_flop >= cpu.per_flop) {
    return std::nullopt;
  }
  const double total_per_byte = device.per_byte + device.transfer_per_byte;
  return total_per_byte <= cpu.per_byte
             ? 0
             : std::max(total_per_byte / cpu.per_flop,
                        device.transfer_per_byte / (cpu.per_flop - device.per_flop));
}

std::uint64_t find_crossover_size(const Sweep& device, const Sweep& cpu,
                                  double SweptRates::* rate) {
  std::uint64_t first = 0;
  for (const auto& [n, rates] : device | std::views::reverse) {
    if (cpu.contains(n)) {
      if (rates.*rate <= cpu.at(n).resident) {
        break;
      }
      first = n;
    }
  }
  return first;
}

}  // namespace

std::vector<Ridge> compute_ridges(DeviceRows device, DeviceRows cpu) {
  std::vector<Ridge> ridges;
  for (const char* precision : {"fp32", "fp64"}) {
    if (const std::optional<UnitCosts> device_costs = compute_unit_costs(device, precision)) {
      const std::optional<UnitCosts> host = compute_unit_costs(cpu, precision);
      ridges.push_back({precision, device_costs->per_byte / device_costs->per_flop,
                        host ? compute_offload_intensity(*device_costs, *host) : std::nullopt});
    }
  }
  return ridges;
}

std::map<SweptCase, Sweep> collect_sweeps(DeviceRows device) {
  std::map<SweptCase, Sweep> sweeps;
  for (const MeasurementResult* row : device) {
    if (row->is_swept && row->resident && !is_time(*row)) {
      SweptRates& best = sweeps[{row->benchmark, row->case_name, row->precision}][row->n];
      best = {std::max(best.resident, row->resident->metric.median),
              std::max(best.with_transfers,
                       row->with_transfers ? row->with_transfers->metric.median : 0)};
    }
  }
  return sweeps;
}

std::vector<Crossover> find_crossovers(DeviceRows device, DeviceRows cpu) {
  std::vector<Crossover> crossovers;
  std::map<SweptCase, Sweep> cpu_sweeps = collect_sweeps(cpu);
  for (const auto& [key, sweep] : collect_sweeps(device)) {
    const Sweep& host = cpu_sweeps[key];
    Crossover crossover{std::get<0>(key), std::get<1>(key), std::get<2>(key),
                        find_crossover_size(sweep, host, &SweptRates::resident)};
    for (const auto& [n, rates] : sweep) {
      crossover.largest_n = host.contains(n) ? n : crossover.largest_n;
    }
    if (sweep.begin()->second.with_transfers > 0) {
      crossover.with_transfers_n = find_crossover_size(sweep, host, &SweptRates::with_transfers);
    }
    if (crossover.largest_n > 0) {
      crossovers.push_back(crossover);
    }
  }
  return crossovers;
}

std::string format_crossover(const Crossover& crossover) {
  const auto format_size = [&](std::uint64_t n) {
    return n > 0 ? std::format("ahead of the CPU from n = {}", n)
                 : std::format("not ahead of the CPU at n = {}", crossover.largest_n);
  };
  return format_size(crossover.resident_n) +
         (crossover.with_transfers_n
              ? "; with transfers, " + format_size(*crossover.with_transfers_n)
              : "");
}

}  // namespace flopworth::results
