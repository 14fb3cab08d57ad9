// gemm: the product of two dense square matrices.
#pragma once

#include "benchmarks/framework/benchmark.hpp"

namespace flopworth::benchmarks::gemm {

using Job = backends::MatrixProduct;

Benchmark declare_benchmark();
backends::LaunchFunction bind_cpu(const Job& job);
// For products that run sequentially, and can therefore share their packing buffers.
backends::LaunchFunction bind_cpu(const Job& job,
                                  std::optional<backends::ThreadScratch>& shared_scratch);
backends::LaunchFunction bind_device(const Workspace& workspace, const Job& job,
                                     KernelConfig config);

// Freivalds' check: c * x = a * (b * x) for a random x. Each weight in x has a magnitude of at
// least 1/2, so that every element of c contributes. check_weighted_sums compares the two sides.
std::vector<double> make_check_weights(std::uint64_t n);
void check_weighted_sums(std::span<const double> actual, std::span<const double> expected,
                         double epsilon);

// Applies Freivalds' check to square matrices. Throws WrongResult.
template <typename T>
void check_output(const Job& job, std::span<T> a, std::span<T> b, std::span<T> c,
                  double tolerance_factor = 1);

}  // namespace flopworth::benchmarks::gemm
