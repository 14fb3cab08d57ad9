// A mock of cuBLASLt's FP8 and FP4 products. It takes only what the manual lists for them: form TN,
// rows aligned to 16 bytes, and for FP4 a scale for every 16 values, in tiles of 128 rows by 4.
#include <cublasLt.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <map>
#include <vector>

#include "tests/cuda_mock/driver.hpp"

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
struct cublasLtContext {
  CUcontext context;
};

namespace {

struct Layout {
  cudaDataType type;
  std::uint64_t rows, columns, leading;
};
using Attributes = std::map<int, std::uint64_t>;

template <typename Handle, typename T>
cublasStatus_t create_object(Handle* handle, T value) {
  *handle = reinterpret_cast<Handle>(new T(value));
  return CUBLAS_STATUS_SUCCESS;
}

template <typename T>
cublasStatus_t destroy_object(void* handle) {
  delete static_cast<T*>(handle);
  return CUBLAS_STATUS_SUCCESS;
}

template <typename T>
T& get_object(void* handle) {
  return *static_cast<T*>(handle);
}

cublasStatus_t set_attribute(void* handle, int name, const void* value, std::size_t size_bytes,
                             std::size_t expected_bytes) {
  if (size_bytes != expected_bytes) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  std::memcpy(&(get_object<Attributes>(handle)[name] = 0), value, size_bytes);
  return CUBLAS_STATUS_SUCCESS;
}

double decode_e4m3(unsigned bits) {
  const int exponent = static_cast<int>(bits >> 3 & 15);
  const double fraction = (bits & 7) / 8.0;
  return (exponent > 0 ? std::ldexp(1 + fraction, exponent - 7) : std::ldexp(fraction, -6)) *
         ((bits & 0x80) != 0 ? -1 : 1);
}

// A column-major operand with its scales applied. Empty if it exceeds its allocations.
std::vector<double> decode_operand(const void* address, const Layout& layout,
                                   std::uint64_t scale_address) {
  const bool is_fp8 = layout.type == CUDA_R_8F_E4M3;
  const std::size_t count = layout.rows * layout.columns;
  const std::size_t tiles_across = (layout.rows / 16 + 3) / 4;
  const auto* const codes = static_cast<const std::uint8_t*>(
      cuda_mock::resolve_address(address, is_fp8 ? count : count / 2));
  const auto* const scales = static_cast<const std::uint8_t*>(cuda_mock::resolve_address(
      reinterpret_cast<void*>(scale_address),  // NOLINT(performance-no-int-to-ptr)
      (layout.columns + 127) / 128 * tiles_across * 512));
  std::vector<double> values;
  for (std::size_t i = 0; codes != nullptr && (is_fp8 || scales != nullptr) && i < count; ++i) {
    if (is_fp8) {
      values.push_back(decode_e4m3(codes[i]));
      continue;
    }
    const unsigned code = codes[i / 2] >> (4 * (i % 2)) & 15;
    const std::size_t outer = i / layout.rows;
    const std::size_t inner = i % layout.rows / 16;
    const double scale = decode_e4m3(scales[(outer / 128 * tiles_across + inner / 4) * 512 +
                                            outer % 32 * 16 + outer % 128 / 32 * 4 + inner % 4]);
    values.push_back(scale * std::array{0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0}.at(code & 7) *
                     (code >= 8 ? -1 : 1));
  }
  return values;
}

}  // namespace

cublasStatus_t cublasLtCreate(cublasLtHandle_t* handle) {
  return create_object(handle, cublasLtContext{cuda_mock::get_current_context()});
}
cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) {
  return destroy_object<cublasLtContext>(handle);
}
cublasStatus_t cublasLtGetProperty(libraryPropertyType /*type*/, int* value) {
  *value = 0;
  return CUBLAS_STATUS_SUCCESS;
}
const char* cublasLtGetStatusString(cublasStatus_t /*status*/) { return "a simulated failure"; }

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t* operation, cublasComputeType_t sums,
                                        cudaDataType_t scalars) {
  return sums == CUBLAS_COMPUTE_32F && scalars == CUDA_R_32F
             ? create_object(operation, Attributes())
             : CUBLAS_STATUS_NOT_SUPPORTED;
}
cublasStatus_t cublasLtMatmulDescDestroy(cublasLtMatmulDesc_t operation) {
  return destroy_object<Attributes>(operation);
}
cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t operation,
                                              cublasLtMatmulDescAttributes_t name,
                                              const void* value, std::size_t size_bytes) {
  const bool is_pointer =
      name == CUBLASLT_MATMUL_DESC_A_SCALE_POINTER || name == CUBLASLT_MATMUL_DESC_B_SCALE_POINTER;
  return set_attribute(operation, name, value, size_bytes, is_pointer ? 8 : 4);
}

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t* layout, cudaDataType type,
                                          std::uint64_t rows, std::uint64_t columns,
                                          std::int64_t leading) {
  return create_object(layout, Layout{type, rows, columns, static_cast<std::uint64_t>(leading)});
}
cublasStatus_t cublasLtMatrixLayoutDestroy(cublasLtMatrixLayout_t layout) {
  return destroy_object<Layout>(layout);
}

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t* preference) {
  return create_object(preference, Attributes());
}
cublasStatus_t cublasLtMatmulPreferenceDestroy(cublasLtMatmulPreference_t preference) {
  return destroy_object<Attributes>(preference);
}
cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t preference,
                                                    cublasLtMatmulPreferenceAttributes_t name,
                                                    const void* value, std::size_t size_bytes) {
  return set_attribute(preference, name, value, size_bytes, 8);
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(
    cublasLtHandle_t /*handle*/, cublasLtMatmulDesc_t operation, cublasLtMatrixLayout_t a,
    cublasLtMatrixLayout_t b, cublasLtMatrixLayout_t /*c*/, cublasLtMatrixLayout_t d,
    cublasLtMatmulPreference_t preference, int /*capacity*/,
    cublasLtMatmulHeuristicResult_t* results, int* result_count) {
  auto& attributes = get_object<Attributes>(operation);
  const Layout& layout = get_object<Layout>(a);
  const bool is_fp8 = layout.type == CUDA_R_8F_E4M3;
  const std::uint64_t scale_mode =
      is_fp8 ? CUBLASLT_MATMUL_MATRIX_SCALE_SCALAR_32F : CUBLASLT_MATMUL_MATRIX_SCALE_VEC16_UE4M3;
  if (cuda_mock::get_architecture() < (is_fp8 ? 89 : 100) ||
      attributes[CUBLASLT_MATMUL_DESC_TRANSA] != CUBLAS_OP_T ||
      attributes[CUBLASLT_MATMUL_DESC_TRANSB] != CUBLAS_OP_N ||
      attributes[CUBLASLT_MATMUL_DESC_A_SCALE_MODE] != scale_mode ||
      attributes[CUBLASLT_MATMUL_DESC_B_SCALE_MODE] != scale_mode ||
      layout.leading != layout.rows || layout.leading % (is_fp8 ? 16 : 32) != 0 ||
      get_object<Layout>(b).type != layout.type || get_object<Layout>(d).type != CUDA_R_32F) {
    return CUBLAS_STATUS_NOT_SUPPORTED;
  }
  // The algorithm uses all the workspace that it is offered.
  results->algo.data[0] =
      get_object<Attributes>(preference)[CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES];
  *result_count = 1;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation,
                              const void* alpha, const void* a, cublasLtMatrixLayout_t a_layout,
                              const void* b, cublasLtMatrixLayout_t b_layout, const void* beta,
                              const void* /*c*/, cublasLtMatrixLayout_t /*c_layout*/, void* d,
                              cublasLtMatrixLayout_t /*d_layout*/,
                              const cublasLtMatmulAlgo_t* algorithm, void* workspace,
                              std::size_t workspace_bytes, cudaStream_t stream) {
  const Layout left = get_object<Layout>(a_layout);
  const Layout right = get_object<Layout>(b_layout);
  auto* const sums =
      static_cast<float*>(cuda_mock::resolve_address(d, left.columns * right.columns * 4));
  if (sums == nullptr || handle->context != cuda_mock::get_current_context() ||
      *static_cast<const float*>(beta) != 0 || workspace_bytes < algorithm->data[0] ||
      cuda_mock::resolve_address(workspace, workspace_bytes) == nullptr) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  cuda_mock::enqueue(stream, [=, attributes = get_object<Attributes>(operation),
                              scale = *static_cast<const float*>(alpha)]() mutable {
    const auto x = decode_operand(a, left, attributes[CUBLASLT_MATMUL_DESC_A_SCALE_POINTER]);
    const auto y = decode_operand(b, right, attributes[CUBLASLT_MATMUL_DESC_B_SCALE_POINTER]);
    if (x.empty() || y.empty()) {
      return CUDA_ERROR_ILLEGAL_ADDRESS;
    }
    for (std::size_t index = 0; index < left.columns * right.columns; ++index) {
      double sum = 0;
      for (std::size_t k = 0; k < left.rows; ++k) {
        sum += x[index % left.columns * left.rows + k] * y[index / left.columns * left.rows + k];
      }
      sums[index] = static_cast<float>(scale * sum);
    }
    return CUDA_SUCCESS;
  });
  return CUBLAS_STATUS_SUCCESS;
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
