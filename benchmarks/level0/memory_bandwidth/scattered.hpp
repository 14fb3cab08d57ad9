// memory-bandwidth, part `scattered`: accesses one element per cache line, in order or at random.
#pragma once

#include "benchmarks/framework/benchmark.hpp"

namespace flopworth::benchmarks::scattered {

Benchmark declare_benchmark();

}  // namespace flopworth::benchmarks::scattered
