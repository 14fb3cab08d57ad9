// memory-bandwidth, part `numa`: the bandwidth from each NUMA node's cores to each node's memory.
#pragma once

#include "benchmarks/framework/benchmark.hpp"

namespace flopworth::benchmarks::numa {

Benchmark declare_benchmark();

}  // namespace flopworth::benchmarks::numa
