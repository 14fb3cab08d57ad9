// monte-carlo: prices European call options by averaging the payoffs of random paths.
#pragma once

#include "benchmarks/framework/benchmark.hpp"

namespace flopworth::benchmarks::monte_carlo {

inline constexpr std::uint32_t paths_per_option = 256;
inline constexpr std::uint64_t option_alignment = 16;  // arrays are padded to the widest vector

// The spot price is 1. Both constants are exact in FP32.
inline constexpr double interest_rate = 0.03125;
inline constexpr double volatility = 0.25;

// Path pair p of option i is the Box-Muller transform of the upper 24 bits of the two output words
// of Threefry-2x32, with the counter {p, i} and the key {threefry_key, 0}.
inline constexpr int threefry_rounds = 13;
inline constexpr std::uint32_t threefry_key = 0x2545F491;

struct Job {
  backends::Precision precision;
  backends::Buffer strikes, maturities, prices;
  std::uint64_t n;
};

// The closed-form price, to which the simulation converges.
double compute_black_scholes_price(double strike, double maturity_years);

Benchmark declare_benchmark();
backends::LaunchFunction bind_cpu(const Job& job);

}  // namespace flopworth::benchmarks::monte_carlo
