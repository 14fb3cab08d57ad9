// chemistry: species production rates at each point of a grid. The mechanism is synthetic: it has
// the species and reaction counts of the ethylene mechanism in SHOC's S3D, but not its data.
#pragma once

#include <array>

#include "benchmarks/framework/benchmark.hpp"

namespace flopworth::benchmarks::chemistry {

inline constexpr std::size_t species_count = 22;
inline constexpr std::size_t reaction_count = 206;
inline constexpr std::uint64_t point_alignment = 16;  // arrays are padded to the widest vector

// The modified Arrhenius equation, with T in units of 1000 K:
//   k = exp(log_prefactor + temperature_exponent * log(T) - activation_temperature / T)
struct Arrhenius {
  float log_prefactor, temperature_exponent, activation_temperature;
};

// The net rate of a + b <=> c + d is k * (activity(a) * activity(b) - activity(c) * activity(d)).
// An activity is a concentration times the species' Arrhenius term, which sets the equilibria.
struct Reaction {
  std::array<std::uint8_t, 4> species;
  Arrhenius rate;
};

struct Mechanism {
  std::array<Arrhenius, species_count> species;
  std::array<Reaction, reaction_count> reactions;
};

const Mechanism& get_mechanism();

// Both arrays are rows of `pitch` points, one per species. `state` holds the concentrations, and
// the temperature in one more row.
struct Job {
  backends::Precision precision;
  backends::Buffer state, rates;
  std::uint64_t pitch;
};

Benchmark declare_benchmark();
backends::LaunchFunction bind_cpu(const Job& job);

}  // namespace flopworth::benchmarks::chemistry
