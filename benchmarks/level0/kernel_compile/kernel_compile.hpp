// kernel-compile: the time from a kernel's source text to its first result.
#pragma once

#include "benchmarks/framework/benchmark.hpp"

namespace flopworth::benchmarks::kernel_compile {

Benchmark declare_benchmark();

}  // namespace flopworth::benchmarks::kernel_compile
