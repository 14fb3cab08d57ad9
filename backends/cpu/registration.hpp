// Declares the CPU backend's capabilities and libraries.
#pragma once

#include "backends/interface/registration.hpp"

namespace flopworth::backends {

inline BackendRegistration declare_cpu_backend() {
  return {
      .capabilities = {.name = "cpu", .uses_host_buffers = true},
      .libraries = {{"openblas", "cblas", {"gemm", "neural-net"}},
                    {"mkl", "cblas", {"gemm", "neural-net"}},
                    {"fftw", "fftw", {"fft"}},
                    {"mkl", "fftw", {"fft"}},
                    {"onednn", "onednn", {"gemm-matrix-units", "attention", "attention-decode"}},
                    {"eigen", "eigen", {"spmv"}}}};
}

}  // namespace flopworth::backends
