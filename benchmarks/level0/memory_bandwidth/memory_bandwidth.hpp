// memory-bandwidth: streaming through arrays in a device's own memory.
#pragma once

#include "benchmarks/framework/benchmark.hpp"

namespace flopworth::benchmarks::memory_bandwidth {

// Case `write` stores a ramp, since hardware may compress or skip constant data. The ramp restarts
// after this many elements, so that its index stays exact in FP32.
inline constexpr std::uint64_t ramp_length = 1 << 20;

inline constexpr double scalar = 0.71828180551528930664;  // exact in FP32

// With no input:   out[i] = scalar * (i mod ramp_length)
// With one input:  out[i] = a[i]
// With two inputs: out[i] = a[i] + scalar * b[i]
struct Job {
  backends::Precision precision;
  unsigned input_count;
  backends::Buffer a, b, out;
  std::uint64_t n;
};

Benchmark declare_benchmark();
backends::LaunchFunction bind_cpu(const Job& job, const KernelConfig& config);
backends::LaunchFunction bind_device(const Workspace& workspace, const Job& job,
                                     KernelConfig config);

template <typename T>
void check_output(unsigned input_count, std::span<T> a, std::span<T> b, std::span<T> out);

}  // namespace flopworth::benchmarks::memory_bandwidth
