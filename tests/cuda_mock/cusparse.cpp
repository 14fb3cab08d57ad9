// A mock of cuSPARSE's CSR SpMV. As in the real library, preprocessing reads the row offsets, and
// later products use its copy.
#include <cusparse.h>

#include <cstdint>
#include <vector>

#include "tests/cuda_mock/driver.hpp"

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
struct cusparseContext {
  CUcontext context;
  CUstream stream = nullptr;
};

struct cusparseSpMatDescr {
  std::int64_t row_count, column_count;
  const int *offsets, *columns;
  const void* values;
  cudaDataType type;
  mutable std::vector<int> analysed_offsets;
};

struct cusparseDnVecDescr {
  std::int64_t size;
  void* values;
  cudaDataType type;
};

namespace {

constexpr std::size_t workspace_bytes = 1000;

void* resolve_values(const void* address, std::int64_t count, cudaDataType type) {
  return cuda_mock::resolve_address(address, count * (type == CUDA_R_64F ? 8 : 4));
}

template <typename T>
void enqueue_product(CUstream stream, T alpha, const cusparseSpMatDescr* matrix, const T* x, T beta,
                     T* y) {
  cuda_mock::enqueue(stream, [=] {
    const int* const offsets =
        matrix->analysed_offsets.empty() ? matrix->offsets : matrix->analysed_offsets.data();
    for (std::int64_t row = 0; row < matrix->row_count; ++row) {
      T sum = 0;
      for (int entry = offsets[row]; entry < offsets[row + 1]; ++entry) {
        sum += static_cast<const T*>(matrix->values)[entry] * x[matrix->columns[entry]];
      }
      y[row] = alpha * sum + (beta != 0 ? beta * y[row] : 0);
    }
    return CUDA_SUCCESS;
  });
}

}  // namespace

cusparseStatus_t cusparseCreate(cusparseHandle_t* handle) {
  *handle = new cusparseContext{cuda_mock::get_current_context()};
  return CUSPARSE_STATUS_SUCCESS;
}
cusparseStatus_t cusparseDestroy(cusparseHandle_t handle) {
  delete handle;
  return CUSPARSE_STATUS_SUCCESS;
}
cusparseStatus_t cusparseSetStream(cusparseHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  return CUSPARSE_STATUS_SUCCESS;
}
cusparseStatus_t cusparseGetProperty(libraryPropertyType /*type*/, int* value) {
  *value = 0;
  return CUSPARSE_STATUS_SUCCESS;
}
const char* cusparseGetErrorString(cusparseStatus_t /*status*/) { return "a simulated failure"; }

cusparseStatus_t cusparseCreateCsr(cusparseSpMatDescr_t* matrix, std::int64_t row_count,
                                   std::int64_t column_count, std::int64_t entry_count,
                                   void* offsets, void* columns, void* values,
                                   cusparseIndexType_t offset_type, cusparseIndexType_t column_type,
                                   cusparseIndexBase_t base, cudaDataType type) {
  offsets = resolve_values(offsets, row_count + 1, CUDA_R_32I);
  columns = resolve_values(columns, entry_count, CUDA_R_32I);
  values = resolve_values(values, entry_count, type);
  if (offsets == nullptr || columns == nullptr || values == nullptr ||
      offset_type != CUSPARSE_INDEX_32I || column_type != CUSPARSE_INDEX_32I ||
      base != CUSPARSE_INDEX_BASE_ZERO) {
    return CUSPARSE_STATUS_INVALID_VALUE;
  }
  *matrix = new cusparseSpMatDescr{
      row_count, column_count, static_cast<int*>(offsets), static_cast<int*>(columns),
      values,    type};
  return CUSPARSE_STATUS_SUCCESS;
}
cusparseStatus_t cusparseDestroySpMat(cusparseConstSpMatDescr_t matrix) {
  delete matrix;
  return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseCreateDnVec(cusparseDnVecDescr_t* vector, std::int64_t size, void* values,
                                     cudaDataType type) {
  *vector = new cusparseDnVecDescr{size, resolve_values(values, size, type), type};
  return (*vector)->values != nullptr ? CUSPARSE_STATUS_SUCCESS : CUSPARSE_STATUS_INVALID_VALUE;
}
cusparseStatus_t cusparseDestroyDnVec(cusparseConstDnVecDescr_t vector) {
  delete vector;
  return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseSpMV_bufferSize(cusparseHandle_t, cusparseOperation_t, const void*,
                                         cusparseConstSpMatDescr_t, cusparseConstDnVecDescr_t,
                                         const void*, cusparseDnVecDescr_t, cudaDataType,
                                         cusparseSpMVAlg_t, std::size_t* size_bytes) {
  *size_bytes = workspace_bytes;
  return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseSpMV_preprocess(cusparseHandle_t handle, cusparseOperation_t, const void*,
                                         cusparseConstSpMatDescr_t matrix,
                                         cusparseConstDnVecDescr_t, const void*,
                                         cusparseDnVecDescr_t, cudaDataType, cusparseSpMVAlg_t,
                                         void*) {
  cuda_mock::enqueue(handle->stream, [=] {
    matrix->analysed_offsets.assign(matrix->offsets, matrix->offsets + matrix->row_count + 1);
    return CUDA_SUCCESS;
  });
  return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseSpMV(cusparseHandle_t handle, cusparseOperation_t form, const void* alpha,
                              cusparseConstSpMatDescr_t matrix, cusparseConstDnVecDescr_t x,
                              const void* beta, cusparseDnVecDescr_t y, cudaDataType type,
                              cusparseSpMVAlg_t /*algorithm*/, void* workspace) {
  if (handle->context != cuda_mock::get_current_context() || handle->stream == nullptr ||
      form != CUSPARSE_OPERATION_NON_TRANSPOSE || x->size != matrix->column_count ||
      y->size != matrix->row_count || matrix->type != type || x->type != type || y->type != type ||
      cuda_mock::resolve_address(workspace, workspace_bytes) == nullptr) {
    return CUSPARSE_STATUS_INVALID_VALUE;
  }
  const auto multiply = [&]<typename T>(T) {
    enqueue_product(handle->stream, *static_cast<const T*>(alpha), matrix,
                    static_cast<const T*>(x->values), *static_cast<const T*>(beta),
                    static_cast<T*>(y->values));
  };
  type == CUDA_R_64F ? multiply(0.0) : multiply(0.0F);
  return CUSPARSE_STATUS_SUCCESS;
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
