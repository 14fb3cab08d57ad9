// Computes the arithmetic intensity and the problem size from which a device is faster than its
// host's CPU.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "results/results.hpp"

namespace flopworth::results {

using DeviceRows =
    std::span<const MeasurementResult* const>;  // of one device, with metrics derived

// `cpu` is empty for the CPU backend itself, and where that was not measured.
std::vector<Ridge> compute_ridges(DeviceRows device, DeviceRows cpu);
std::vector<Crossover> find_crossovers(DeviceRows device, DeviceRows cpu);

// The best variant's rates at one size. `with_transfers` is zero if it was not timed.
struct SweptRates {
  double resident = 0, with_transfers = 0;
};
using SweptCase = std::tuple<std::string, std::string, std::string>;  // benchmark, case, precision
using Sweep = std::map<std::uint64_t, SweptRates>;                    // by n

std::map<SweptCase, Sweep> collect_sweeps(DeviceRows device);

// "ahead of the CPU from n = 512; with transfers, not ahead of the CPU at n = 4096"
std::string format_crossover(const Crossover& crossover);

}  // namespace flopworth::results
