// FP8 and FP4 matrix products through cuBLASLt.
#include <cublasLt.h>
#include <cuda.h>

#include <format>
#include <memory>

#include "backends/cuda/vendor_library.hpp"
#include "common/arithmetic.hpp"

namespace flopworth::backends {
namespace {

class CublasLt final : public cuda::VendorLibrary<cublasStatus_t>,
                       public OperationLibrary<ReducedPrecisionProduct> {
 public:
  explicit CublasLt(Device& device) : VendorLibrary(device, "cuBLASLt", "cublasLt") {}

  // cuBLASLt is column-major, so it sees each of our matrices transposed, and c' = b * a'. That is
  // the only form (TN) that it supports for these types.
  LaunchFunction bind(const ReducedPrecisionProduct& product) override {
    require_support(product);
    auto* const stream = get_stream();
    const auto handle = CREATE_OWNED(cublasLtCreate, cublasLtDestroy);
    const auto operation = CREATE_OWNED(cublasLtMatmulDescCreate, cublasLtMatmulDescDestroy,
                                        CUBLAS_COMPUTE_32F, CUDA_R_32F);
    set_attribute(operation.get(), CUBLASLT_MATMUL_DESC_TRANSA, CUBLAS_OP_T);
    Buffer scales;
    const cudaDataType operand_type =
        product.operands == ReducedPrecision::fp8
            ? CUDA_R_8F_E4M3
            : configure_fp4(operation.get(), product.dimension, scales);
    const auto create_layout = [&](cudaDataType type) {
      return CREATE_OWNED(cublasLtMatrixLayoutCreate, cublasLtMatrixLayoutDestroy, type,
                          product.dimension, product.dimension,
                          static_cast<std::int64_t>(product.dimension));
    };
    const auto operands = create_layout(operand_type);
    const auto output = create_layout(CUDA_R_32F);
    const Buffer workspace = get_gpu().allocate(cuda::blas_workspace_bytes);
    const cublasLtMatmulAlgo_t algorithm =
        select_algorithm(handle.get(), operation.get(), operands.get(), output.get());
    return [=, this, multiply = LIBRARY_FUNCTION(cublasLtMatmul), retained = scales] {
      get_gpu().activate_context();
      const float one = 1;
      const float zero = 0;
      void* const c = product.c.handle.get();
      check(
          multiply(handle.get(), operation.get(), &one, product.b.handle.get(), operands.get(),
                   product.a.handle.get(), operands.get(), &zero, c, output.get(), c, output.get(),
                   &algorithm, workspace.handle.get(), workspace.size_bytes, stream),
          "cublasLtMatmul");
    };
  }

 private:
  void require_support(const ReducedPrecisionProduct& product) const {
    require_matrix_units(product.operands);
    // Rows must be aligned to 16 bytes.
    if (const std::uint64_t multiple = 128 / get_operand_bits(product.operands);
        product.dimension % multiple != 0) {
      throw Unsupported(
          std::format("n is {}; cuBLASLt requires a multiple of {} for this precision",
                      product.dimension, multiple));
    }
  }

  // NVFP4 has an E4M3 scale for every 16 values, stored in tiles of 128 rows by 4 scales. Ours are
  // all 1. Returns the operands' type.
  cudaDataType configure_fp4([[maybe_unused]] cublasLtMatmulDesc_t operation,
                             [[maybe_unused]] std::uint64_t dimension,
                             [[maybe_unused]] Buffer& scales) const {
#if CUDA_VERSION >= 12080
    constexpr std::uint8_t e4m3_one = 0x38;
    scales = get_gpu().allocate(round_up(dimension, 128) * round_up(dimension / 16, 4));
    get_gpu().fill(scales, e4m3_one);
    for (const auto mode : {CUBLASLT_MATMUL_DESC_A_SCALE_MODE, CUBLASLT_MATMUL_DESC_B_SCALE_MODE}) {
      set_attribute(operation, mode, CUBLASLT_MATMUL_MATRIX_SCALE_VEC16_UE4M3);
    }
    for (const auto pointer :
         {CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, CUBLASLT_MATMUL_DESC_B_SCALE_POINTER}) {
      set_attribute(operation, pointer, scales.handle.get());
    }
    return CUDA_R_4F_E2M1;
#else
    throw Unsupported("FP4 needs a build with CUDA 12.8 or newer");
#endif
  }

  cublasLtMatmulAlgo_t select_algorithm(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation,
                                        cublasLtMatrixLayout_t operands,
                                        cublasLtMatrixLayout_t output) const {
    const auto preference =
        CREATE_OWNED(cublasLtMatmulPreferenceCreate, cublasLtMatmulPreferenceDestroy);
    CALL_CHECKED(cublasLtMatmulPreferenceSetAttribute, preference.get(),
                 CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &cuda::blas_workspace_bytes,
                 sizeof cuda::blas_workspace_bytes);
    cublasLtMatmulHeuristicResult_t best{};
    int result_count = 0;
    CALL_CHECKED(cublasLtMatmulAlgoGetHeuristic, handle, operation, operands, operands, output,
                 output, preference.get(), 1, &best, &result_count);
    if (result_count == 0) {
      throw_unsupported("this matrix product");
    }
    return best.algo;
  }

  void set_attribute(cublasLtMatmulDesc_t operation, cublasLtMatmulDescAttributes_t name,
                     const auto& value) const {
    CALL_CHECKED(cublasLtMatmulDescSetAttribute, operation, name, std::addressof(value),
                 sizeof value);
  }

  void check(cublasStatus_t status, const char* call) const override {
    if (status == CUBLAS_STATUS_NOT_SUPPORTED || status == CUBLAS_STATUS_ARCH_MISMATCH) {
      throw_unsupported(call);
    }
    if (status != CUBLAS_STATUS_SUCCESS) {
      throw std::runtime_error(
          std::format("{} failed: {}", call, LIBRARY_FUNCTION(cublasLtGetStatusString)(status)));
    }
  }
};

}  // namespace

Library* flopworth_open_library(Device& device, const std::string& /*variant*/) {
  return new CublasLt(device);
}

}  // namespace flopworth::backends
