// A mock of cuBLAS: column-major products on a stream. Scalars are read at the time of the call.
#include <cblas.h>
#include <cublas_v2.h>

#include <bit>
#include <cmath>
#include <cstdint>
#include <set>
#include <utility>

#include "tests/cuda_mock/driver.hpp"

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
struct cublasContext {
  CUcontext context;
  CUstream stream = nullptr;
};

namespace {

// Returns null if the leading dimension is too small or the matrix exceeds its allocation.
template <typename T>
T* resolve_matrix(T* address, cublasOperation_t operation, int rows, int columns, int leading) {
  const std::size_t height = operation == CUBLAS_OP_N ? rows : columns;
  const std::size_t width = operation == CUBLAS_OP_N ? columns : rows;
  return std::cmp_less(leading, height)
             ? nullptr
             : static_cast<T*>(cuda_mock::resolve_address(
                   address, ((width - 1) * leading + height) * sizeof(T)));
}

template <typename T>
cublasStatus_t multiply(auto gemm, cublasHandle_t handle, cublasOperation_t a_operation,
                        cublasOperation_t b_operation, int m, int n, int k, T alpha, const T* a,
                        int lda, const T* b, int ldb, T beta, T* c, int ldc) {
  a = resolve_matrix(a, a_operation, m, k, lda);
  b = resolve_matrix(b, b_operation, k, n, ldb);
  c = resolve_matrix(c, CUBLAS_OP_N, m, n, ldc);
  if (a == nullptr || b == nullptr || c == nullptr ||
      handle->context != cuda_mock::get_current_context()) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  const auto to_cblas_transpose = [](cublasOperation_t operation) {
    return operation == CUBLAS_OP_N ? CblasNoTrans : CblasTrans;
  };
  const CUresult status = cuda_mock::enqueue(handle->stream, [=] {
    gemm(CblasColMajor, to_cblas_transpose(a_operation), to_cblas_transpose(b_operation), m, n, k,
         alpha, a, lda, b, ldb, beta, c, ldc);
    return CUDA_SUCCESS;
  });
  return status == CUDA_SUCCESS ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_EXECUTION_FAILED;
}

double decode_element(const void* matrix, cudaDataType type, std::size_t index) {
  if (type == CUDA_R_32F || type == CUDA_R_8I) {
    return type == CUDA_R_8I ? static_cast<double>(static_cast<const std::int8_t*>(matrix)[index])
                             : static_cast<const float*>(matrix)[index];
  }
  const int bits = static_cast<const std::uint16_t*>(matrix)[index];
  const int digits = type == CUDA_R_16F ? 10 : 7;
  const int exponent = ((bits & 0x7FFF) >> digits) - (type == CUDA_R_16F ? 15 : 127);
  return std::ldexp(bits % (1 << digits) + (1 << digits), exponent - digits) *
         (bits >> 15 == 0 ? 1 : -1);
}

// The dot product of BF16 vectors.
double multiply_vectors(const std::uint16_t* x, std::size_t x_stride, const std::uint16_t* y,
                        std::size_t size) {
  double sum = 0;
  for (std::size_t i = 0; i < size; ++i) {
    sum += decode_element(x, CUDA_R_16BF, i * x_stride) * decode_element(y, CUDA_R_16BF, i);
  }
  return sum;
}

}  // namespace

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  *handle = new cublasContext{cuda_mock::get_current_context()};
  return cuda_mock::get_context_status() == CUDA_SUCCESS ? CUBLAS_STATUS_SUCCESS
                                                         : CUBLAS_STATUS_NOT_INITIALIZED;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  delete handle;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetWorkspace(cublasHandle_t /*handle*/, void* workspace,
                                  std::size_t size_bytes) {
  return cuda_mock::resolve_address(workspace, size_bytes) != nullptr ? CUBLAS_STATUS_SUCCESS
                                                                      : CUBLAS_STATUS_INVALID_VALUE;
}

cublasStatus_t cublasSetMathMode(cublasHandle_t /*handle*/, cublasMath_t mode) {
  return (mode & ~CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION) == CUBLAS_DEFAULT_MATH
             ? CUBLAS_STATUS_SUCCESS
             : CUBLAS_STATUS_NOT_SUPPORTED;
}

cublasStatus_t cublasGetProperty(libraryPropertyType /*type*/, int* value) {
  *value = 0;
  return CUBLAS_STATUS_SUCCESS;
}

const char* cublasGetStatusString(cublasStatus_t /*status*/) { return "a simulated failure"; }

cublasStatus_t cublasSgemm(cublasHandle_t handle, cublasOperation_t a_operation,
                           cublasOperation_t b_operation, int m, int n, int k, const float* alpha,
                           const float* a, int lda, const float* b, int ldb, const float* beta,
                           float* c, int ldc) {
  return multiply(cblas_sgemm, handle, a_operation, b_operation, m, n, k, *alpha, a, lda, b, ldb,
                  *beta, c, ldc);
}

cublasStatus_t cublasDgemm(cublasHandle_t handle, cublasOperation_t a_operation,
                           cublasOperation_t b_operation, int m, int n, int k, const double* alpha,
                           const double* a, int lda, const double* b, int ldb, const double* beta,
                           double* c, int ldc) {
  return multiply(cblas_dgemm, handle, a_operation, b_operation, m, n, k, *alpha, a, lda, b, ldb,
                  *beta, c, ldc);
}

// Only what cuBLAS's manual lists for these types, and only square matrices without padding.
cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t a_operation,
                            cublasOperation_t b_operation, int m, int n, int k, const void* alpha,
                            const void* a, cudaDataType a_type, int lda, const void* b,
                            cudaDataType b_type, int ldb, const void* beta, void* c,
                            cudaDataType c_type, int ldc, cublasComputeType_t compute_type,
                            cublasGemmAlgo_t /*algorithm*/) {
  const bool is_integer = a_type == CUDA_R_8I;
  const auto dimension = static_cast<std::size_t>(n);
  const std::size_t bytes = dimension * dimension * (is_integer ? 1 : a_type == CUDA_R_32F ? 4 : 2);
  a = cuda_mock::resolve_address(a, bytes);
  b = cuda_mock::resolve_address(b, bytes);
  c = cuda_mock::resolve_address(c, dimension * dimension * 4);
  if (a == nullptr || b == nullptr || c == nullptr || std::set{m, n, k, lda, ldb, ldc}.size() > 1 ||
      b_operation != CUBLAS_OP_N || a_type != b_type ||
      c_type != (is_integer ? CUDA_R_32I : CUDA_R_32F) ||
      (compute_type == CUBLAS_COMPUTE_32I) != is_integer ||
      (compute_type == CUBLAS_COMPUTE_32F_FAST_TF32) != (a_type == CUDA_R_32F) ||
      *static_cast<const int*>(beta) != 0) {
    return CUBLAS_STATUS_NOT_SUPPORTED;
  }
  const double scale =
      is_integer ? *static_cast<const int*>(alpha) : decode_element(alpha, CUDA_R_32F, 0);
  cuda_mock::enqueue(handle->stream, [=] {
    for (std::size_t index = 0; index < dimension * dimension; ++index) {
      double sum = 0;
      for (std::size_t i = 0; i < dimension; ++i) {
        sum += scale *
               decode_element(a, a_type,
                              a_operation == CUBLAS_OP_N ? i * dimension + index % dimension
                                                         : index % dimension * dimension + i) *
               decode_element(b, b_type, index / dimension * dimension + i);
      }
      static_cast<int*>(c)[index] =
          is_integer ? static_cast<int>(sum) : std::bit_cast<int>(static_cast<float>(sum));
    }
    return CUDA_SUCCESS;
  });
  return CUBLAS_STATUS_SUCCESS;
}

// Only BF16 operands, with an output of BF16 or FP32.
cublasStatus_t cublasGemmStridedBatchedEx(
    cublasHandle_t handle, cublasOperation_t a_operation, cublasOperation_t b_operation, int m,
    int n, int k, const void* alpha, const void* a, cudaDataType a_type, int lda,
    long long a_stride, const void* b, cudaDataType b_type, int ldb, long long b_stride,
    const void* beta, void* c, cudaDataType c_type, int ldc, long long c_stride, int batch_size,
    cublasComputeType_t compute_type, cublasGemmAlgo_t /*algorithm*/) {
  if (a_type != CUDA_R_16BF || b_type != CUDA_R_16BF || b_operation != CUBLAS_OP_N ||
      compute_type != CUBLAS_COMPUTE_32F || *static_cast<const float*>(beta) != 0) {
    return CUBLAS_STATUS_NOT_SUPPORTED;
  }
  for (long long batch = 0; batch < batch_size; ++batch) {
    const auto* const left = resolve_matrix(static_cast<const std::uint16_t*>(a) + batch * a_stride,
                                            a_operation, m, k, lda);
    const auto* const right = resolve_matrix(
        static_cast<const std::uint16_t*>(b) + batch * b_stride, b_operation, k, n, ldb);
    auto* const fp32_output =
        resolve_matrix(static_cast<float*>(c) + batch * c_stride, CUBLAS_OP_N, m, n, ldc);
    auto* const bf16_output =
        resolve_matrix(static_cast<std::uint16_t*>(c) + batch * c_stride, CUBLAS_OP_N, m, n, ldc);
    if (left == nullptr || right == nullptr ||
        (c_type == CUDA_R_32F ? fp32_output == nullptr : bf16_output == nullptr)) {
      return CUBLAS_STATUS_INVALID_VALUE;
    }
    cuda_mock::enqueue(handle->stream, [=, scale = *static_cast<const float*>(alpha)] {
      for (int index = 0; index < m * n; ++index) {
        const int row = index % m;
        const int column = index / m;
        const auto sum = static_cast<float>(
            scale * multiply_vectors(left + (a_operation == CUBLAS_OP_N ? row : row * lda),
                                     a_operation == CUBLAS_OP_N ? lda : 1,
                                     right + std::ptrdiff_t{column} * ldb, k));
        if (c_type == CUDA_R_32F) {
          fp32_output[column * ldc + row] = sum;
        } else {
          bf16_output[column * ldc + row] = (std::bit_cast<std::uint32_t>(sum) + 0x8000) >> 16;
        }
      }
      return CUDA_SUCCESS;
    });
  }
  return CUBLAS_STATUS_SUCCESS;
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
