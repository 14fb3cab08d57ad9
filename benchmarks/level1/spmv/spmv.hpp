// spmv: the product of a sparse matrix and a vector.
#pragma once

#include "benchmarks/framework/benchmark.hpp"
#include "benchmarks/level1/spmv/pattern.hpp"

namespace flopworth::benchmarks::spmv {

// If `row_permutation` is set, the matrix is in the SELL format: `row_offsets` then holds
// SellLayout::slice_offsets, and y is padded to a multiple of slice_rows.
struct Job : backends::SparseProduct {
  backends::Buffer row_permutation;
};

Benchmark declare_benchmark();
backends::LaunchFunction bind_cpu(const Job& job, const KernelConfig& config);

}  // namespace flopworth::benchmarks::spmv
