// Matrix-vector products on the host in FP64, for Freivalds' check of a matrix product.
#pragma once

#include <cstdint>
#include <mdspan>
#include <span>
#include <vector>

#include "backends/host/threads.hpp"

namespace flopworth::benchmarks::gemm {

// The products take a matrix as a function of (row, column), so a check can derive its elements
// from other matrices without storing them. This is that function for row-major `values`.
template <typename T>
auto view_matrix(std::span<T> values, std::uint64_t row_count) {
  return [matrix = std::mdspan(values.data(), row_count, values.size() / row_count)](
             std::uint64_t row, std::uint64_t column) -> double { return matrix[row, column]; };
}

// Returns matrix * x.
std::vector<double> multiply_vector(const auto& matrix, std::uint64_t row_count,
                                    const std::vector<double>& x) {
  std::vector<double> y(row_count);
  const auto sum_row = [&](std::uint64_t row) {
    double sum = 0;
    for (std::uint64_t column = 0; column < x.size(); ++column) {
      sum += matrix(row, column) * x[column];
    }
    y[row] = sum;
  };
  backends::for_each_index(row_count, sum_row, 8);
  return y;
}

// Returns transpose(matrix) * x, reading the matrix in row-major order.
std::vector<double> multiply_transposed(const auto& matrix, std::uint64_t column_count,
                                        const std::vector<double>& x) {
  std::vector<double> y(column_count);
  backends::parallel_for(column_count, 64, [&](backends::IndexRange columns) {
    for (std::uint64_t row = 0; row < x.size(); ++row) {
      for (std::uint64_t column = columns.begin; column < columns.end; ++column) {
        y[column] += matrix(row, column) * x[row];
      }
    }
  });
  return y;
}

}  // namespace flopworth::benchmarks::gemm
