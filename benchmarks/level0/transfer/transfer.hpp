// transfer: copies between the host and a device.
#pragma once

#include "benchmarks/framework/benchmark.hpp"

namespace flopworth::benchmarks::transfer {

Benchmark declare_benchmark();

}  // namespace flopworth::benchmarks::transfer
