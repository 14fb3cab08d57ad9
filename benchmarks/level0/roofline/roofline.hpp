// roofline: a streaming kernel whose arithmetic intensity rises from case to case.
#pragma once

#include "benchmarks/framework/benchmark.hpp"

namespace flopworth::benchmarks::roofline {

// Arrays are padded to a multiple of this, which the tile of every configuration divides.
inline constexpr std::uint64_t grain = 12 * 1024ULL;

// Each element runs through `iteration_count` of peak-flops' multiply-adds.
struct Job {
  backends::Precision precision;
  backends::Buffer input, output;
  std::uint64_t n;
  std::uint32_t iteration_count;
};

Benchmark declare_benchmark();
backends::LaunchFunction bind_cpu(const Job& job);

}  // namespace flopworth::benchmarks::roofline
