// Declares the CUDA backend's capabilities and libraries.
#pragma once

#include "backends/interface/registration.hpp"

namespace flopworth::backends {

inline BackendRegistration declare_cuda_backend() {
  return {
      .capabilities = {.name = "cuda", .has_device_addresses = true},
      .libraries = {{"cudnn", "cudnn", {"attention", "attention-decode"}},
                    {"cublas",
                     "cublas",
                     {"gemm", "gemm-matrix-units", "neural-net", "attention", "attention-decode"}},
                    {"cublaslt", "cublaslt", {"gemm-low-precision"}},
                    {"cufft", "cufft", {"fft"}},
                    {"cusparse", "cusparse", {"spmv"}},
                    {"cub", "cub", {"reduction", "scan", "sort"}},
                    {"driver", "driver_copy", {"memory-bandwidth"}}}};
}

}  // namespace flopworth::backends
