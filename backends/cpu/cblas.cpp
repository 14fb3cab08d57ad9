// Matrix products through the CBLAS interface of OpenBLAS or MKL, selected by the variant name.
#include <cblas.h>

#include <type_traits>
#include <utility>

#include "backends/cpu/mkl.hpp"
#include "backends/host/affinity.hpp"
#include "backends/host/threads.hpp"
#include "backends/interface/library.hpp"

namespace flopworth::backends {
namespace {

class Cblas final : public OperationLibrary<MatrixProduct> {
 public:
  Cblas(SharedObject library, std::string version)
      : library_(library), version_(std::move(version)) {}

  std::string get_version() const override { return version_; }

  LaunchFunction bind(const MatrixProduct& product) override {
    return product.precision == Precision::fp32
               ? bind_gemm<float>(library_.find<decltype(cblas_sgemm)>("cblas_sgemm"), product)
               : bind_gemm<double>(library_.find<decltype(cblas_dgemm)>("cblas_dgemm"), product);
  }

 private:
  template <typename T, typename Gemm>
  static LaunchFunction bind_gemm(Gemm* gemm, const MatrixProduct& product) {
    return [=, m = to_library_int(product.row_count), n = to_library_int(product.column_count),
            k = to_library_int(product.depth), b_pitch = to_library_int(product.get_b_pitch())] {
      gemm(CblasRowMajor, CblasNoTrans, product.transpose_b ? CblasTrans : CblasNoTrans, m, n, k,
           T{1}, product.a.as<T>(), k, product.b.as<T>(), b_pitch, T(product.accumulate ? 1 : 0),
           product.c.as<T>(), n);
    };
  }

  SharedObject library_;
  std::string version_;
};

}  // namespace

Library* flopworth_open_library(Device& /*device*/, const std::string& variant) {
  // A library sizes its thread pool from the affinity mask of the thread that loads it.
  const ScopedAffinity unpinned(get_permitted_processors());
  const int thread_count = static_cast<int>(get_thread_count());
  if (variant == "mkl") {
    const SharedObject mkl = load_mkl();
    mkl.find<void(int)>("MKL_Set_Num_Threads")(thread_count);
    return new Cblas(mkl, get_mkl_version(mkl));
  }
  const SharedObject openblas("libopenblas.so.0");
  openblas.find<void(int)>("openblas_set_num_threads")(thread_count);
  // The configuration string names the microarchitecture that OpenBLAS detected.
  return new Cblas(openblas, openblas.find<char*()>("openblas_get_config")());
}

}  // namespace flopworth::backends
