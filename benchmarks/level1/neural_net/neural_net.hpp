// neural-net: one step of gradient descent for a two-layer autoencoder.
#pragma once

#include "benchmarks/framework/benchmark.hpp"

namespace flopworth::benchmarks::neural_net {

// The columns of x are the samples, ' is the transpose, and softsign(z) = z / (1 + |z|):
//   hidden       = softsign(W0 * x)
//   error        = learning_rate * (x - W1 * hidden)
//   hidden_delta = (W1' * error) * (1 - |hidden|)^2, elementwise
//   updated W1   = W1 + error * hidden'
//   updated W0   = W0 + hidden_delta * x'
// Each step that is not a matrix product is one of these operations, which overwrite `values`.
enum class ElementwiseOperation { activate, subtract, scale_by_derivative, transpose };

struct ElementwiseJob {
  ElementwiseOperation operation;
  backends::Buffer values, operand;  // x, hidden, or the square matrix to transpose
  std::uint64_t count;
  std::uint64_t side;
  double learning_rate;
};

Benchmark declare_benchmark();
backends::LaunchFunction bind_cpu(backends::Precision precision, const ElementwiseJob& job);

}  // namespace flopworth::benchmarks::neural_net
