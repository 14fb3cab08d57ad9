// launch-latency: the overhead of starting a kernel on a device.
#pragma once

#include "benchmarks/framework/benchmark.hpp"

namespace flopworth::benchmarks::launch_latency {

Benchmark declare_benchmark();

}  // namespace flopworth::benchmarks::launch_latency
