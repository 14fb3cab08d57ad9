// co-execution: a host's CPU and its other devices run other benchmarks concurrently.
#pragma once

#include "benchmarks/framework/benchmark.hpp"

namespace flopworth::benchmarks::co_execution {

Benchmark declare_benchmark();

}  // namespace flopworth::benchmarks::co_execution
