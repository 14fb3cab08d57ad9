// memory-bandwidth, part `caches`: the bandwidth of each cache level, of work-group local memory
// and of the texture units.
#pragma once

#include <span>

#include "benchmarks/framework/benchmark.hpp"

namespace flopworth::benchmarks::caches {

// Array lengths are multiples of this.
inline constexpr std::uint64_t block_elements = 4096;

// A power of two that fits easily in `level` ("l1", "l2" or "l3") and overflows the level below it,
// or 0 if there is none.
std::uint64_t get_cache_working_set_bytes(const std::string& level, const DeviceInfo& device);

// Sums `values` `sweep_count` times on the calling thread. It begins at index `start`, a multiple
// of block_elements, and wraps around.
float sum_sweeps(std::span<const float> values, std::uint64_t start, std::uint64_t sweep_count);

Benchmark declare_benchmark();

}  // namespace flopworth::benchmarks::caches
