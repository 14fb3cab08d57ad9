// stream-offload: a triad on host arrays, which are transferred to and from the device in chunks.
#pragma once

#include "benchmarks/framework/benchmark.hpp"

namespace flopworth::benchmarks::stream_offload {

Benchmark declare_benchmark();

}  // namespace flopworth::benchmarks::stream_offload
