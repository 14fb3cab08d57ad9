// The sum of an array, and the exact integer inputs that check it. It is the kernel of the
// reduction benchmark and of memory-bandwidth's `read` case, and other benchmarks build on it.
#pragma once

#include "benchmarks/framework/benchmark.hpp"

namespace flopworth::benchmarks::reduction {

using Job = backends::Summation;

backends::LaunchFunction bind_cpu(const Job& job, const KernelConfig& config);
backends::LaunchFunction bind_device(const Workspace& workspace, const Job& job,
                                     const KernelConfig& config);

// With rounding, no tolerance could detect one missing value among a billion. This converts random
// values in [-1, 1) to non-zero integers small enough that a sum of `term_count` of them is exact.
template <typename T>
void quantize_to_integers(std::span<T> values, std::uint64_t term_count);
template <typename T>
double compute_exact_sum(std::span<T> values);

// Sums problem.n such values.
template <typename T>
Experiment prepare_experiment(Workspace& workspace, const Problem& problem);

// The configurations of all kernels that stream through arrays. A group processes a tile of STREAMS
// contiguous segments, each of STEPS vectors per work-item.
std::vector<KernelConfig> list_streaming_configs();
std::uint64_t count_tiles(const KernelConfig& config, std::uint64_t n);

}  // namespace flopworth::benchmarks::reduction
