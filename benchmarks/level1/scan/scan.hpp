// scan: the inclusive prefix sums of an array.
#pragma once

#include <span>

#include "benchmarks/framework/benchmark.hpp"

namespace flopworth::benchmarks::scan {

// Arrays are padded to a multiple of the widest vector, so that no kernel needs a scalar tail.
inline std::uint64_t get_padded_length(std::uint64_t n) { return round_up(n, 16); }

struct Job : backends::PrefixSum {
  backends::Buffer initial_value;  // one element, which is added to every prefix sum
};

Benchmark declare_benchmark();
backends::LaunchFunction bind_cpu(const Job& job, const KernelConfig& config);
backends::LaunchFunction bind_device(const Workspace& workspace, const Job& job,
                                     KernelConfig config);

// Requires exact equality, so `values` must come from reduction::quantize_to_integers.
template <typename T>
void check_output(std::span<T> values, std::span<T> sums, double initial_value);

}  // namespace flopworth::benchmarks::scan
