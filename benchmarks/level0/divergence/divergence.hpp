// divergence: neighbouring elements take different branches, which SIMD lanes execute serially.
#pragma once

#include "benchmarks/framework/benchmark.hpp"

namespace flopworth::benchmarks::divergence {

inline constexpr std::uint32_t max_branch_count = 32;
inline constexpr std::uint32_t chain_count = 8;
inline constexpr std::uint32_t iteration_count = 256;

// The integer part of an element of `choices` selects its branch. In branch b, chain c starts at
// the element plus c and runs peak-flops' multiply-adds with b + 1 times the addend. The element of
// `sums` is the sum of its chains.
struct Job {
  backends::Buffer choices, sums;
  std::uint64_t n;
};

Benchmark declare_benchmark();
backends::LaunchFunction bind_cpu(const Job& job);

}  // namespace flopworth::benchmarks::divergence
