// memory-latency: pointer chasing, in which each load of one thread depends on the previous one.
#pragma once

#include "benchmarks/framework/benchmark.hpp"

namespace flopworth::benchmarks::memory_latency {

Benchmark declare_benchmark();

}  // namespace flopworth::benchmarks::memory_latency
