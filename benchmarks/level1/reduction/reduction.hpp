// reduction: the sum of an array. Its kernel is in benchmarks/primitives/, where level 0 can use
// it.
#pragma once

#include "benchmarks/framework/benchmark.hpp"

namespace flopworth::benchmarks::reduction {

Benchmark declare_benchmark();

}  // namespace flopworth::benchmarks::reduction
