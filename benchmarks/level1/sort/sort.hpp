// sort: a stable radix sort of key-value pairs.
#pragma once

#include "benchmarks/framework/benchmark.hpp"

namespace flopworth::benchmarks::sort {

Benchmark declare_benchmark();
// Correct for any keys, and fastest if their high bits are uniform. The output may alias the input.
backends::LaunchFunction bind_cpu(const backends::PairSort& job);

}  // namespace flopworth::benchmarks::sort
