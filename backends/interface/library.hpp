// Declares the operations that vendor and third-party libraries implement, one struct for each.
#pragma once

#include <array>
#include <cstdint>
#include <format>
#include <string>
#include <utility>

#include "backends/interface/device.hpp"
#include "common/errors.hpp"

namespace flopworth::backends {

enum class Precision { fp32, fp64 };

inline std::uint64_t get_precision_bytes(Precision precision) {
  return precision == Precision::fp32 ? 4 : 8;
}

// Calls `function` with a value of the precision's type.
template <typename Function>
auto dispatch_precision(Precision precision, const Function& function) {
  return precision == Precision::fp32 ? function(float{}) : function(double{});
}

// c = a * b, or a * transpose(b). All are row-major and unpadded, and a is `row_count` by `depth`.
struct MatrixProduct {
  Precision precision = Precision::fp32;
  std::uint64_t row_count = 0, column_count = 0, depth = 0;
  bool transpose_b = false;
  bool accumulate = false;  // c += a * b
  Buffer a, b, c;

  std::uint64_t get_b_pitch() const { return transpose_b ? depth : column_count; }
};

// The operand types of matrix units (tensor cores, AMX). They accumulate in FP32, or in INT32 for
// INT8. FP8 is E4M3 and FP4 is E2M1.
enum class ReducedPrecision { tf32, fp16, bf16, int8, fp8, fp4 };

// TF32 is stored as FP32.
inline std::uint64_t get_operand_bits(ReducedPrecision operands) {
  return std::array{32, 16, 16, 8, 8, 4}.at(std::to_underlying(operands));
}

// A MatrixProduct of square matrices. The elements of c have the accumulator's type.
struct ReducedPrecisionProduct {
  ReducedPrecision operands = ReducedPrecision::tf32;
  std::uint64_t dimension = 0;
  bool transpose_b = false;
  Buffer a, b, c;
};

// Consecutive row-major matrices in one buffer. `offset` and `pitch` are in elements.
struct MatrixBatch {
  Buffer buffer;
  std::uint64_t offset = 0, row_count = 0, column_count = 0, pitch = 0;
};

// c[i] = scale * a[i] * b[i], or with b[i] transposed. BF16 operands, accumulated in FP32.
struct BatchedProduct {
  MatrixBatch a, b, c;
  std::uint64_t batch_size = 0;
  bool transpose_b = false;
  bool has_fp32_output = false;  // else BF16
  float scale = 1;
};

// For each head, output = softmax(scale * queries * transpose(keys)) * values. All are BF16, and
// are ordered by head, token and element.
struct Attention {
  static constexpr std::uint64_t head_size = 128;
  static constexpr float scale = 0.0883883476F;  // 1 / sqrt(head_size)

  std::uint64_t head_count = 0, query_count = 0, key_count = 0;
  Buffer queries, keys, values, output;
};

// y = matrix * x, with the matrix in CSR format and 32-bit indices.
struct SparseProduct {
  Precision precision = Precision::fp32;
  std::uint64_t row_count = 0, column_count = 0, nonzero_count = 0;
  Buffer row_offsets, column_indices, values, x, y;
};

// A stable sort by key of n pairs of 32-bit unsigned integers. The input is preserved.
struct PairSort {
  Buffer keys, values, sorted_keys, sorted_values;
  std::uint64_t n = 0;
};

// `batch_size` contiguous transforms of interleaved complex numbers. The forward exponent is
// negative and neither direction is scaled. A launch preserves `input`; binding may overwrite it.
struct FourierTransform {
  Precision precision = Precision::fp32;
  std::uint64_t length = 0;
  std::uint64_t batch_size = 0;
  bool is_inverse = false;
  Buffer input, output;
};

// sum[0] = values[0] + ... + values[n - 1].
struct Summation {
  Precision precision = Precision::fp32;
  Buffer values, sum;
  std::uint64_t n = 0;
};

// sums[i] = values[0] + ... + values[i], for i below n.
struct PrefixSum {
  Precision precision = Precision::fp32;
  Buffer values, sums;
  std::uint64_t n = 0;
};

// Copies `to.size_bytes` bytes.
struct BufferCopy {
  Buffer from, to;
};

class Library {
 public:
  virtual ~Library() = default;
  virtual std::string get_version() const = 0;
};

// A library implements this once for each operation. The result of bind() must not outlive it.
template <typename Operation>
class OperationLibrary : public virtual Library {
 public:
  virtual LaunchFunction bind(const Operation& operation) = 0;
};

template <typename Operation>
LaunchFunction bind_library(Library& library, const Operation& operation) {
  return dynamic_cast<OperationLibrary<Operation>&>(library).bind(operation);
}

// Converts a size for an API that takes int. Throws Unsupported on overflow.
inline int to_library_int(std::uint64_t size) {
  if (!std::in_range<int>(size)) {
    throw Unsupported(std::format("size {} exceeds the library's 32-bit interface", size));
  }
  return static_cast<int>(size);
}

// The entry point of a library's module. Throws Unsupported if the library is not installed.
extern "C" Library* flopworth_open_library(Device& device, const std::string& variant);

}  // namespace flopworth::backends
