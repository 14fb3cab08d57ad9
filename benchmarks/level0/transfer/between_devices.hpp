// transfer, part `between-devices`: copies from one device's memory to another's.
#pragma once

#include "benchmarks/framework/benchmark.hpp"

namespace flopworth::benchmarks::between_devices {

Benchmark declare_benchmark();

}  // namespace flopworth::benchmarks::between_devices
