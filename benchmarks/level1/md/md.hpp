// md: the Lennard-Jones forces on atoms, computed from neighbour lists.
#pragma once

#include "benchmarks/framework/benchmark.hpp"

namespace flopworth::benchmarks::md {

inline constexpr std::uint64_t neighbours_per_atom = 128;
// Neighbour lists and forces are interleaved in slices of this many atoms, for contiguous loads.
inline constexpr std::uint64_t slice_atoms = 32;
// In reduced units: lengths in sigma and energies in epsilon.
inline constexpr double cutoff_squared = 10.25;

// A position is x, y, z and one element of padding.
struct Job {
  backends::Precision precision;
  backends::Buffer positions, neighbour_lists, forces;
  std::uint64_t slice_count;
};

Benchmark declare_benchmark();
backends::LaunchFunction bind_cpu(const Job& job);

}  // namespace flopworth::benchmarks::md
