// Matrix products through cuBLAS.
#include <cublas_v2.h>

#include <array>
#include <bit>
#include <cstdlib>
#include <format>
#include <memory>
#include <utility>

#include "backends/cuda/vendor_library.hpp"

namespace flopworth::backends {
namespace {

class Cublas final : public cuda::VendorLibrary<cublasStatus_t>,
                     public OperationLibrary<MatrixProduct>,
                     public OperationLibrary<ReducedPrecisionProduct>,
                     public OperationLibrary<BatchedProduct> {
 public:
  explicit Cublas(Device& device) : VendorLibrary(device, "cuBLAS", "cublas") {}

  LaunchFunction bind(const MatrixProduct& product) override {
    return product.precision == Precision::fp32
               ? bind_gemm<float>(LIBRARY_FUNCTION(cublasSgemm), product)
               : bind_gemm<double>(LIBRARY_FUNCTION(cublasDgemm), product);
  }

  LaunchFunction bind(const ReducedPrecisionProduct& product) override {
    require_support(product);
    const bool is_integer = product.operands == ReducedPrecision::int8;
    const cudaDataType operands = std::array{CUDA_R_32F, CUDA_R_16F, CUDA_R_16BF, CUDA_R_8I}.at(
        std::to_underlying(product.operands));
    const cublasComputeType_t compute_type = is_integer ? CUBLAS_COMPUTE_32I
                                             : product.operands == ReducedPrecision::tf32
                                                 ? CUBLAS_COMPUTE_32F_FAST_TF32
                                                 : CUBLAS_COMPUTE_32F;
    return [=, this, gemm = get_library().find<GemmEx>("cublasGemmEx"), handle = get_handle(),
            n = to_library_int(product.dimension)] {
      get_gpu().activate_context();
      // alpha and beta have the accumulator's type. Zero has the same bits in both types.
      const std::int32_t one = is_integer ? 1 : std::bit_cast<std::int32_t>(1.0F);
      const std::int32_t zero = 0;
      check(gemm(handle.get(), product.transpose_b ? CUBLAS_OP_T : CUBLAS_OP_N, CUBLAS_OP_N, n, n,
                 n, &one, product.b.handle.get(), operands, n, product.a.handle.get(), operands, n,
                 &zero, product.c.handle.get(), is_integer ? CUDA_R_32I : CUDA_R_32F, n,
                 compute_type, CUBLAS_GEMM_DEFAULT),
            "cublasGemmEx");
    };
  }

  LaunchFunction bind(const BatchedProduct& product) override {
    require_matrix_units(ReducedPrecision::bf16);
    return [=, this, gemm = get_library().find<BatchedGemmEx>("cublasGemmStridedBatchedEx"),
            handle = get_handle()] {
      get_gpu().activate_context();
      const auto get_address = [](const MatrixBatch& matrices, std::size_t element_bytes) {
        return matrices.buffer.as<char>() + matrices.offset * element_bytes;
      };
      const auto get_stride = [](const MatrixBatch& matrices) {
        return static_cast<long long>(matrices.row_count) * to_library_int(matrices.pitch);
      };
      const float zero = 0;
      check(gemm(handle.get(), product.transpose_b ? CUBLAS_OP_T : CUBLAS_OP_N, CUBLAS_OP_N,
                 to_library_int(product.c.column_count), to_library_int(product.c.row_count),
                 to_library_int(product.a.column_count), &product.scale, get_address(product.b, 2),
                 CUDA_R_16BF, to_library_int(product.b.pitch), get_stride(product.b),
                 get_address(product.a, 2), CUDA_R_16BF, to_library_int(product.a.pitch),
                 get_stride(product.a), &zero,
                 get_address(product.c, product.has_fp32_output ? 4 : 2),
                 product.has_fp32_output ? CUDA_R_32F : CUDA_R_16BF,
                 to_library_int(product.c.pitch), get_stride(product.c),
                 to_library_int(product.batch_size), CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT),
            "cublasGemmStridedBatchedEx");
    };
  }

 private:
  // The header overloads these names.
  using BatchedGemmEx = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int,
                                       int, int, const void*, const void*, cudaDataType, int,
                                       long long, const void*, cudaDataType, int, long long,
                                       const void*, void*, cudaDataType, int, long long, int,
                                       cublasComputeType_t, cublasGemmAlgo_t);
  using GemmEx = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                                const void*, const void*, cudaDataType, int, const void*,
                                cudaDataType, int, const void*, void*, cudaDataType, int,
                                cublasComputeType_t, cublasGemmAlgo_t);

  // In these cases cuBLAS would silently use the ordinary arithmetic units.
  void require_support(const ReducedPrecisionProduct& product) const {
    require_matrix_units(product.operands);
    const char* const setting = std::getenv("NVIDIA_TF32_OVERRIDE");
    if (product.operands == ReducedPrecision::tf32 && setting != nullptr &&
        std::string_view(setting) == "0") {
      throw Unsupported("NVIDIA_TF32_OVERRIDE=0 disables TF32; unset it to measure TF32");
    }
    if (product.operands == ReducedPrecision::int8 &&
        (!product.transpose_b || product.dimension % 4 != 0)) {
      throw Unsupported(
          "cuBLAS uses the matrix units for INT8 only in case nt, with n a multiple of 4");
    }
  }

  // Created on first use, since listing the libraries should not initialise them.
  std::shared_ptr<cublasContext> get_handle() {
    if (handle_) {
      return handle_;
    }
    auto* const stream = get_stream();
    const auto handle = CREATE_OWNED(cublasCreate, cublasDestroy);
    CALL_CHECKED(cublasSetStream, handle.get(), stream);
    // After cublasSetStream, which resets the workspace.
    workspace_ = get_gpu().allocate(cuda::blas_workspace_bytes);
    CALL_CHECKED(cublasSetWorkspace, handle.get(), workspace_.handle.get(), workspace_.size_bytes);
    // This mode never rounds FP32 operands to TF32, nor partial sums to a BF16 output's type.
    CALL_CHECKED(cublasSetMathMode, handle.get(), CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
    return handle_ = handle;
  }

  void check(cublasStatus_t status, const char* call) const override {
    if (status == CUBLAS_STATUS_ARCH_MISMATCH) {
      throw_unsupported(call);
    }
    if (status != CUBLAS_STATUS_SUCCESS) {
      throw std::runtime_error(
          std::format("{} failed: {}", call, LIBRARY_FUNCTION(cublasGetStatusString)(status)));
    }
  }

  template <typename T, typename Gemm>
  LaunchFunction bind_gemm(Gemm* gemm, const MatrixProduct& product) {
    return [this, gemm, product, handle = get_handle(), m = to_library_int(product.row_count),
            n = to_library_int(product.column_count), k = to_library_int(product.depth),
            b_pitch = to_library_int(product.get_b_pitch())] {
      get_gpu().activate_context();
      // cuBLAS is column-major, so it sees each of our matrices transposed, and c' = b' * a'.
      const T one = 1;
      const T beta = product.accumulate ? 1 : 0;
      check(
          gemm(handle.get(), product.transpose_b ? CUBLAS_OP_T : CUBLAS_OP_N, CUBLAS_OP_N, n, m, k,
               &one, product.b.as<T>(), b_pitch, product.a.as<T>(), k, &beta, product.c.as<T>(), n),
          "cublasGemm");
    };
  }

  Buffer workspace_;
  std::shared_ptr<cublasContext> handle_;
};

}  // namespace

Library* flopworth_open_library(Device& device, const std::string& /*variant*/) {
  return new Cublas(device);
}

}  // namespace flopworth::backends
