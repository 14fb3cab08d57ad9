// Sparse products through cuSPARSE's generic interface.
#include <cusparse.h>

#include <algorithm>
#include <format>
#include <memory>
#include <utility>

#include "backends/cuda/vendor_library.hpp"

namespace flopworth::backends {
namespace {

class Cusparse final : public cuda::VendorLibrary<cusparseStatus_t>,
                       public OperationLibrary<SparseProduct> {
 public:
  explicit Cusparse(Device& device) : VendorLibrary(device, "cuSPARSE", "cusparse") {}

  LaunchFunction bind(const SparseProduct& product) override {
    return dispatch_precision(product.precision,
                              [&]<typename T>(T) { return bind_product<T>(product); });
  }

 private:
  template <typename T>
  LaunchFunction bind_product(const SparseProduct& product) {
    constexpr cudaDataType type = sizeof(T) == 4 ? CUDA_R_32F : CUDA_R_64F;
    auto* const stream = get_stream();
    const auto handle = CREATE_OWNED(cusparseCreate, cusparseDestroy);
    CALL_CHECKED(cusparseSetStream, handle.get(), stream);
    const auto matrix =
        CREATE_OWNED(cusparseCreateCsr, cusparseDestroySpMat, to_library_int(product.row_count),
                     to_library_int(product.column_count), to_library_int(product.nonzero_count),
                     product.row_offsets.handle.get(), product.column_indices.handle.get(),
                     product.values.handle.get(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                     CUSPARSE_INDEX_BASE_ZERO, type);
    const auto describe_vector = [&](const Buffer& values, std::uint64_t size) {
      return CREATE_OWNED(cusparseCreateDnVec, cusparseDestroyDnVec, to_library_int(size),
                          values.handle.get(), type);
    };
    const auto x = describe_vector(product.x, product.column_count);
    const auto y = describe_vector(product.y, product.row_count);
    // The three functions differ only in their last argument.
    const auto call = [=, this, retained = product](auto* function, auto* last, const char* name) {
      get_gpu().activate_context();
      const T one = 1;
      const T zero = 0;
      check(function(handle.get(), CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix.get(), x.get(),
                     &zero, y.get(), type, CUSPARSE_SPMV_ALG_DEFAULT, last),
            name);
    };
    std::size_t workspace_bytes = 0;
    call(LIBRARY_FUNCTION(cusparseSpMV_bufferSize), &workspace_bytes, "cusparseSpMV_bufferSize");
    const Buffer workspace = get_gpu().allocate(std::max<std::size_t>(workspace_bytes, 4));
    // Preprocessing reads the matrix, which is uploaded after binding, so it runs in the first
    // launch, which is not timed.
    return [=, multiply = LIBRARY_FUNCTION(cusparseSpMV),
            preprocess = find_preprocess_function()]() mutable {
      if (preprocess != nullptr) {
        call(std::exchange(preprocess, nullptr), workspace.handle.get(), "cusparseSpMV_preprocess");
      }
      call(multiply, workspace.handle.get(), "cusparseSpMV");
    };
  }

  // Returns null before CUDA 12.4.
  decltype(&cusparseSpMV) find_preprocess_function() const {
    try {
      return get_library().find<decltype(cusparseSpMV)>("cusparseSpMV_preprocess");
    } catch (const Unsupported&) {
      return nullptr;
    }
  }

  void check(cusparseStatus_t status, const char* call) const override {
    if (status == CUSPARSE_STATUS_ARCH_MISMATCH) {
      throw_unsupported(call);
    }
    if (status != CUSPARSE_STATUS_SUCCESS) {
      throw std::runtime_error(
          std::format("{} failed: {}", call, LIBRARY_FUNCTION(cusparseGetErrorString)(status)));
    }
  }
};

}  // namespace

Library* flopworth_open_library(Device& device, const std::string& /*variant*/) {
  return new Cusparse(device);
}

}  // namespace flopworth::backends
