// gemm in the reduced precisions of matrix units (such as tensor cores), through libraries only.
#pragma once

#include "benchmarks/framework/benchmark.hpp"

namespace flopworth::benchmarks::matrix_units {

Benchmark declare_benchmark();
// FP8 and FP4, which need a different library and support only the case nt.
Benchmark declare_low_precision();

}  // namespace flopworth::benchmarks::matrix_units
