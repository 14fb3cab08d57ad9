// peak-flops: independent chains of multiply-adds on registers, which only the FMA units limit.
#pragma once

#include <cmath>

#include "benchmarks/framework/benchmark.hpp"

namespace flopworth::benchmarks::peak_flops {

// Enough chains to hide the latency of four FMA units, and few enough for 32 registers.
inline constexpr std::uint32_t chain_count = 24;

// Arrays are padded to a multiple of this, so that vectors of any width need no remainder loop.
inline constexpr std::uint64_t max_vector_lanes = 16;

// Both are exact in FP32 and have dense mantissas, so they draw realistic power. After 2048
// iterations a chain is far from its fixed point, so one missing iteration exceeds the tolerance.
inline constexpr double factor = 0.99993127584457397461;
inline constexpr double addend = 0.71828180551528930664;

// The closed form of `count` iterations, which map x to scale * x + offset.
struct AffineMap {
  double scale, offset;

  explicit AffineMap(std::uint32_t count)
      : scale(std::pow(factor, count)),
        offset(addend * -std::expm1(count * std::log1p(factor - 1)) / (1 - factor)) {}
};

// Chain c of an element starts at start + c and repeats x = x * factor + addend. The element of
// `sums` is the sum of its chains.
struct Job {
  backends::Precision precision;
  backends::Buffer starts, sums;
  std::uint64_t n;
  std::uint32_t iteration_count;
  double factor, addend;
};

Benchmark declare_benchmark();
backends::LaunchFunction bind_cpu(const Job& job);

}  // namespace flopworth::benchmarks::peak_flops
